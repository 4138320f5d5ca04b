"""No agent gets a task's text until an admin, or a token with `runs:write`, has vouched for it."""

import sqlalchemy as sa

from dalang.base.accounts.api import Role, UserChanged, UserRemoved, makers_of
from dalang.core.actors import SYSTEM, Actor, Capability
from dalang.core.app import App
from dalang.core.errors import Conflict, Forbidden
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import Run, RunKind
from dalang.work.tasks.events import ApprovalChanged
from dalang.work.tasks.models import Stage, Task
from dalang.work.tasks.schemas import LaunchApproval, TaskDetail
from dalang.work.tasks.views import detail, get_task

APPROVING = Capability.RUNS_WRITE


class NotApproved(Forbidden):
    code = "not_approved"

    def __init__(self, task: Task) -> None:
        super().__init__(why_waiting(task))


def why_waiting(task: Task) -> str:
    return (
        f"Task {task.id} needs the approval of an admin, or of a token with {APPROVING}. Read it, "
        f"then: dalang task approve {task.id}"
    )


def approve(uow: UnitOfWork, actor: Actor, task_id: str, given: LaunchApproval) -> TaskDetail:
    actor.require(APPROVING)
    task = get_task(uow, task_id)
    if given.updated_at not in (None, task.updated_at) and not task.approved:
        raise Conflict(
            f"Task {task.id} has changed since you read it. Read it again.", code="task_changed"
        )
    _set(uow, actor, task, True)
    return detail(uow, task)


def withdraw(uow: UnitOfWork, actor: Actor, task_id: str) -> TaskDetail:
    actor.require(APPROVING)
    task = get_task(uow, task_id)
    if task.started_at:
        raise Conflict(f"Task {task.id} has started. To stop it: dalang task cancel {task.id}")
    _set(uow, actor, task, False)
    return detail(uow, task)


def note_edit(uow: UnitOfWork, actor: Actor, task: Task) -> None:
    """Call it after any change to what its agent would be told. An edit never approves."""
    task.updated_at = uow.now
    if not actor.can(APPROVING) and not task.started_at:
        _set(uow, actor, task, False)
    elif task.approved:
        task.approvers = list({*(task.approvers or ()), *makers_of(actor)})


def end_with_approver(uow: UnitOfWork, event: UserChanged | UserRemoved) -> None:
    """Or autopilot would go on starting the orders of an admin who has left."""
    if isinstance(event, UserChanged) and event.role is Role.ADMIN and not event.disabled:
        return
    unstarted = (Task.stage == Stage.BACKLOG, Task.started_at.is_(None), Task.approved)
    theirs = sa.cast(Task.approvers, sa.String).contains(f'"{event.user_id}"', autoescape=True)
    for task in uow.session.scalars(sa.select(Task).where(*unstarted, theirs)).all():
        _set(uow, SYSTEM, task, False)


def clear_for_launch(uow: UnitOfWork, actor: Actor, task: Task) -> None:
    """To start a task is to approve it, for one who may. Dalang's own automation may not."""
    if not task.approved and (actor.kind == "system" or not actor.can(APPROVING)):
        raise NotApproved(task)
    _set(uow, actor, task, True)


async def gate(app: App, run: Run) -> None:
    """The launcher's own check, whichever code asked for the run. A shell is told nothing."""
    if run.task_id and run.kind is not RunKind.SHELL:
        task = await app.db.read(get_task, run.task_id, even_deleted=True)
        if not task.approved:
            raise NotApproved(task)


def _set(uow: UnitOfWork, actor: Actor, task: Task, approved: bool) -> None:
    if task.approved != approved:
        task.approved, task.updated_at = approved, uow.now
        task.approvers = list(makers_of(actor)) if approved else None
        uow.record(ApprovalChanged(approved=approved, **task.subjects()), actor)
