"""How far a task has come, in little enough to show on each of a thousand cards."""

from collections.abc import Iterable
from typing import Any, Literal

import sqlalchemy as sa

from dalang.core.unit_of_work import UnitOfWork
from dalang.core.validation import Output
from dalang.runs.runs.api import Run, RunStatus
from dalang.work.tasks.models import PHASES, Stage, Task
from dalang.work.tasks.outcomes import WorkOutcome

ProgressState = Literal[
    "needs_approval",
    "not_started",
    "working",
    "waiting",
    "stopped",
    "done",
    "ready",
    "no_changes",
    "landing",
    "not_landed",
    "landed",
    "reverted",
    "cancelled",
    "deleted",
]
_OF_RUN: dict[RunStatus | None, ProgressState] = {
    RunStatus.WAITING: "waiting",
    RunStatus.IDLE: "waiting",
    RunStatus.PARKED: "stopped",
    RunStatus.EXITED: "stopped",
    RunStatus.FAILED: "stopped",
    RunStatus.INTERRUPTED: "stopped",
}
_OF_OUTCOME: dict[WorkOutcome, ProgressState] = {
    WorkOutcome.NOT_STARTED: "not_started",
    WorkOutcome.CANCELLED: "cancelled",
    WorkOutcome.NO_CHANGES: "no_changes",
    WorkOutcome.READY: "ready",
    WorkOutcome.LANDING: "landing",
    WorkOutcome.REPAIRING: "landing",
    WorkOutcome.REFUSED: "not_landed",
    WorkOutcome.LANDED: "landed",
    WorkOutcome.REVERTED: "reverted",
    WorkOutcome.DONE_ELSEWHERE: "done",
}


class TaskProgress(Output):
    id: str
    state: ProgressState
    phases_done: int
    phases: int


def progress_of(uow: UnitOfWork, task_ids: Iterable[str | None]) -> dict[str | None, TaskProgress]:
    if not (ids := list(filter(None, task_ids))):
        return {}
    query = sa.select(
        *(Task.id, Task.flow, Task.stage, Task.reported, Task.approved),
        *(Task.outcome, Task.deleted_at, Run.status),
    )
    query = query.outerjoin(Run, Run.id == Task.run_id).where(Task.id.in_(ids))
    return {
        task.id: TaskProgress(
            id=task.id,
            state=_state(task),
            phases_done=len(PHASES[task.flow] if task.stage is Stage.DONE else task.reported),
            phases=len(PHASES[task.flow]),
        )
        for task in uow.session.execute(query)
    }


def _state(task: sa.Row[*tuple[Any, ...]]) -> ProgressState:
    if task.deleted_at:
        return "deleted"
    if task.outcome is WorkOutcome.NOT_STARTED and not task.approved:
        return "needs_approval"
    return _OF_OUTCOME.get(task.outcome) or _OF_RUN.get(task.status, "working")
