"""A task's text, in the fields of its flow."""

from dalang.core.errors import InvalidInput
from dalang.work.tasks.models import FIELDS, PRIORITY_OF, Flow, Severity, Task
from dalang.work.tasks.schemas import LARGEST_PAYLOAD, Payload, TaskChange


def apply(task: Task, change: TaskChange) -> None:
    """A payload replaces the whole of the old one; a body, its first field."""
    fields = _fitting(task.flow, change.payload) if change.payload else task.payload
    if change.body is not None:
        fields = fields | {FIELDS[task.flow][0]: change.body}
    fields = {name: fields[name] for name in FIELDS[task.flow] if fields.get(name, "").strip()}
    if sum(len(text.encode()) for text in fields.values()) > LARGEST_PAYLOAD:
        raise InvalidInput(
            f"The task's text is over {LARGEST_PAYLOAD:,} bytes; put the rest in a file in the "
            "repository and name it."
        )
    priority = change.priority or (change.payload and change.payload.priority)
    if (severity := fields.get("severity")) and severity != task.payload.get("severity"):
        priority = priority or PRIORITY_OF[Severity(severity)]
    task.payload, task.priority = fields, priority or task.priority


def _fitting(flow: Flow, payload: Payload) -> dict[str, str]:
    fields = payload.filled()
    strangers = [name for name in fields if name not in FIELDS[flow]]
    strangers += ["priority"] if flow is Flow.BUG and payload.priority else []
    if strangers:
        raise InvalidInput(
            f"The {flow} flow has no {' or '.join(strangers)} in its payload. Its fields are "
            f"{', '.join(FIELDS[flow])}.",
            code="payload_does_not_fit",
        )
    return fields
