"""Changing a task's flow. Its text moves from field to field, and is never joined."""

from dalang.core.actors import Actor
from dalang.core.errors import Conflict
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.tasks import approval, payloads
from dalang.work.tasks.events import FlowChanged
from dalang.work.tasks.models import FIELDS, PHASES, PRIORITY_OF, SEVERITY_OF, Flow, Task
from dalang.work.tasks.schemas import Conversion, FlowChange, TaskChange, TaskDetail
from dalang.work.tasks.views import detail, get_task


def preview(uow: UnitOfWork, task_id: str, flow: Flow) -> Conversion:
    return _convert(get_task(uow, task_id), flow)


def change_flow(uow: UnitOfWork, actor: Actor, task_id: str, change: FlowChange) -> TaskDetail:
    task = get_task(uow, task_id)
    converted = _convert(task, change.flow)
    if change.payload and task.started_at:
        raise Conflict(f"Task {task.id} has started, so its payload cannot change.")
    if change.flow is task.flow and not change.payload:
        return detail(uow, task)
    changed = FlowChanged(
        before=task.flow, flow=change.flow, old_payload=task.payload, **task.subjects()
    )
    task.flow, task.payload, task.priority = change.flow, converted.payload, converted.priority
    if not task.started_at:
        task.reported = {}  # a bug that follows from an audit begins with a phase skipped
    if change.payload:
        payloads.apply(task, TaskChange(payload=change.payload))
    approval.note_edit(uow, actor, task)
    uow.record(changed, actor)
    return detail(uow, task)


def _convert(task: Task, flow: Flow) -> Conversion:
    if task.started_at and PHASES[flow] != PHASES[task.flow]:
        raise Conflict(
            f"Task {task.id} has started, so it can only change to a flow with the same phases, "
            f"and {flow} has others than {task.flow}. Add a new task instead.",
            code="phases_differ",
        )
    renamed = {FIELDS[task.flow][0]: FIELDS[flow][0]}
    moved = {renamed.get(name, name): text for name, text in task.payload.items()}
    priority = task.priority
    if flow is Flow.BUG and task.flow is not Flow.BUG:
        severity = SEVERITY_OF[priority]
        moved["severity"], priority = severity.value, PRIORITY_OF[severity]
    lost = [name for name in moved if name not in (*FIELDS[flow], "severity")]
    return Conversion(
        flow=flow,
        payload={name: moved[name] for name in FIELDS[flow] if name in moved},
        priority=priority,
        dropped={name: moved[name] for name in lost},
    )
