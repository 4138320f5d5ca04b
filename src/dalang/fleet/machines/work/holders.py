"""Which machine has a task, and what becomes of the work here when another does."""

from collections.abc import Iterator

from dalang.base.notifications.api import Level, notify
from dalang.core.errors import Conflict
from dalang.core.events import Event
from dalang.core.tables import new_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.machines.events import TaskGivenUp
from dalang.fleet.machines.models import Claim, Lease, membership
from dalang.runs.runs.api import RunKind
from dalang.work.landing.api import call_off
from dalang.work.tasks.api import (
    JOB_FLOWS,
    Obstacle,
    Offers,
    Stage,
    StageChanged,
    Task,
    TaskAction,
    close,
)


def is_synced(task: Task) -> bool:
    """An attempt and a specialist's task are parts of something that stays on one machine."""
    return task.attempt_of is None and not (task.run and task.run.kind is RunKind.SPECIALIST)


def why_it_stays(task: Task) -> str | None:
    if task.attempt_of:
        return "it is an attempt, and a task's attempts are compared on one machine"
    if not is_synced(task):
        return "it is a specialist's, and a crew works on one machine"
    return (
        "it is a job, whose document stays on its branch here" if task.flow in JOB_FLOWS else None
    )


def claimant(uow: UnitOfWork, task_id: str) -> str | None:
    claim = uow.session.get(Claim, task_id)
    return claim.machine if claim else None


def is_leased(uow: UnitOfWork, task_id: str) -> bool:
    return uow.session.get(Lease, task_id) is not None


def refuse_if_elsewhere(uow: UnitOfWork, task: Task) -> None:
    if (member := membership(uow)) is None or is_leased(uow, task.id):
        return
    claim = uow.session.get(Claim, task.id)
    began_earlier = task.started_at not in (None, uow.now)  # as opposed to in this transaction
    if claim and claim.machine == member.name and claim.active and began_earlier:
        raise Conflict(
            f"Task {task.id} is on its way to this machine. If it waits for your approval: dalang "
            f"task approve {task.id}",
            code="task_is_elsewhere",
        )
    if task.machine:
        raise Conflict(
            f"Task {task.id} is on {task.machine}. Do that there, or bring it here: dalang task "
            f"move {task.id} {member.name}",
            code="task_is_elsewhere",
        )


def obstacles(_uow: UnitOfWork, offers: Offers) -> Iterator[Obstacle]:
    """The rest is for the machine that has the task."""
    anywhere = {TaskAction.EDIT, TaskAction.CANCEL, TaskAction.DELETE, TaskAction.RESTORE}
    return (Obstacle(task.id, set(TaskAction) - anywhere) for task in offers if task.machine)


def guard_progress(uow: UnitOfWork, event: Event) -> None:
    """Any machine may cancel a task. The rest of its progress is its holder's to make."""
    is_cancelling = isinstance(event, StageChanged) and event.stage is Stage.CANCELLED
    if event.task_id and not is_cancelling and membership(uow):
        refuse_if_elsewhere(uow, uow.session.get_one(Task, event.task_id))


def give_up(uow: UnitOfWork, task: Task, to: str, *, on_purpose: bool = False) -> None:
    """Its run stops, and its worktree goes to the trash after a snapshot."""
    uow.session.delete(uow.session.get_one(Lease, task.id))
    uow.session.flush()
    if task.is_landed:
        return  # the other will find that in its fencing ref
    given_up = TaskGivenUp(machine=to, **task.subjects())
    call_off(uow, task, f"{to} has taken it over.")
    task.finish_request = task.problem = None
    task.awaits_plan, task.machine, task.updated_at = False, to, uow.now
    close(uow, task)
    task.run = None  # so that its end finishes nothing
    uow.record(given_up)
    if not on_purpose:
        body = (
            "It will not land from here. The work that was done here is kept: dalang task "
            f"snapshots {task.id}"
        )
        notify(uow, new_id(), Level.WARNING, f"{to} took over: {task.title}", body, about=given_up)
