"""A task's finish, set aside while its files are rewound, and given back with those files."""

from typing import Any

from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import status
from dalang.work.tasks import service
from dalang.work.tasks.completion import request_finish
from dalang.work.tasks.events import FinishRestored
from dalang.work.tasks.models import Stage, Task

_COPIED = ("reported", "end_commit", "no_changes", "done_by", "done_reason")


def set_aside(uow: UnitOfWork, task: Task) -> dict[str, Any] | None:
    """Reopens a finished task, and returns what `restore` needs."""
    if task.stage is not Stage.DONE and not task.finish_request:
        return None
    copy = {name: getattr(task, name) for name in _COPIED} | {
        "was_done": task.stage is Stage.DONE,
        "was_committed": not (task.finish_request or task.problem),
        "landing_id": task.landing and task.landing["id"],
    }
    service.reopen(uow, task)
    if task.run:
        status.set_complete(uow, task.run, False)
    return copy


def restore(uow: UnitOfWork, task: Task, copy: dict[str, Any]) -> None:
    """Unless the task has gone another way meanwhile, or its agent is at work on it."""
    if task.stage not in (Stage.PLANNING, Stage.EXECUTING) or task.deleted_at or task.is_busy:
        return
    for name in _COPIED:
        setattr(task, name, copy[name])
    task.problem = None
    if copy["was_done"]:
        service.set_stage(uow, task, Stage.DONE)
    if task.run:
        status.set_complete(uow, task.run, True)
    if not copy["was_committed"]:
        request_finish(uow, task)
    uow.record(FinishRestored(landing_id=copy["landing_id"], **task.subjects()))
