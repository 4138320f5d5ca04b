"""Tasks that are made from something else, such as a card or a ticket."""

from dataclasses import replace

from dalang.core.actors import Actor, Capability
from dalang.core.errors import Unavailable
from dalang.core.tables import new_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.tasks.models import SEVERITY_OF, Flow, Priority, Task
from dalang.work.tasks.schemas import NewTask, Payload
from dalang.work.tasks.service import create_task

_RETRIES = 3


def living_task(uow: UnitOfWork, task_id: str | None) -> Task | None:
    task = uow.session.get(Task, task_id) if task_id else None
    return None if task is None or task.deleted_at else task


def derive_task(
    uow: UnitOfWork,
    actor: Actor,
    project_id: str,
    flow: Flow,
    priority: Priority,
    title: str,
    body: str,
    *,
    needs_approval: bool = False,
) -> Task:
    """The caller has checked the actor's right to the source, which is all that it needs."""
    payload = Payload(severity=SEVERITY_OF[priority] if flow is Flow.BUG else "")
    new = NewTask(
        project=project_id, flow=flow, priority=priority, title=title, body=body, payload=payload
    )
    author = replace(actor, capabilities=actor.capabilities | {Capability.TASKS_WRITE})
    for _ in range(1 + _RETRIES):
        if uow.session.get(Task, task_id := new_id()) is None:
            return create_task(uow, author, new, task_id, needs_approval=needs_approval)
    raise Unavailable("Every id that was drawn for the task is taken. Try again.")
