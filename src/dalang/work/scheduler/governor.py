"""Start ready tasks while there is room, and park those that are complete."""

from datetime import timedelta

import sqlalchemy as sa

from dalang.base.projects.api import ProjectChanged
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import DalangError, Unavailable
from dalang.core.events import Event
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.settings import SettingChanged
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import Run, RunEnded, RunStatus, Wanted, request_end, session_of
from dalang.work.landing.api import LandingChanged
from dalang.work.scheduler.backlog import next_task, on_autopilot
from dalang.work.scheduler.caps import ROOM_MAY_OPEN
from dalang.work.scheduler.events import AutopilotChanged, StartRefused
from dalang.work.scheduler.models import AutomaticRun, Refusal
from dalang.work.scheduler.points import START_HOLDS
from dalang.work.tasks.api import (
    ApprovalChanged,
    Checked,
    StageChanged,
    Task,
    TaskChanged,
    TaskCreated,
    TaskDeleted,
    TaskFinished,
    TaskRestored,
    begin,
    check_start,
)

AUTOPILOT = Actor("system", "autopilot", "autopilot", is_admin=True)
#: Just under the safety pass, which so notices a merge by hand or a CLI that was logged in.
_RETRY = timedelta(seconds=50)
_WATCHED_SECONDS = 10

#: After one of these, a task that was refused may be able to start.
SECOND_CHANCES: tuple[type[Event], ...] = (
    *(AutopilotChanged, ProjectChanged, SettingChanged),
    *(LandingChanged, TaskChanged, TaskDeleted, TaskFinished),
)
_NEW_CHANCES: tuple[type[Event], ...] = (
    TaskCreated,
    ApprovalChanged,
    TaskRestored,
    StageChanged,
)


async def fill_places(app: App, _key: str) -> None:
    while task := await app.db.read(next_task):
        try:
            checked = await check_start(app, task)
            holds = app.plugins.get(START_HOLDS)
            if all([await hold.confirm(app, task) for hold in holds if hold.confirm]):
                await app.db.write(_start, task.id, checked)
        except Unavailable:
            raise
        except DalangError as refusal:
            await app.db.write(record_refusal, task.id, refusal.message)


def _start(uow: UnitOfWork, task_id: str, checked: Checked) -> None:
    """The caps are read again in the transaction that takes the place."""
    task = next_task(uow)
    if task and task.id == task_id:
        begin(uow, AUTOPILOT, task, checked)
        uow.session.add(AutomaticRun(run_id=task.run_id))
        uow.session.execute(sa.delete(Refusal).where(Refusal.task_id == task.id))


def record_refusal(uow: UnitOfWork, task_id: str, reason: str) -> None:
    earlier = uow.session.get(Refusal, task_id)
    if earlier is None or earlier.reason != reason:
        subjects = uow.session.get_one(Task, task_id).subjects()
        uow.record(StartRefused(reason=reason, **subjects), AUTOPILOT)
    uow.session.merge(Refusal(task_id=task_id, reason=reason, retry_at=uow.now + _RETRY))


def give_second_chance(uow: UnitOfWork, _event: Event) -> None:
    uow.session.execute(
        sa.update(Refusal).where(Refusal.retry_at > uow.now).values(retry_at=uow.now)
    )


def _parkable(uow: UnitOfWork, run_id: str) -> Run | None:
    run = uow.session.get(Run, run_id) if uow.session.get(AutomaticRun, run_id) else None
    committing = sa.exists().where(Task.run_id == run_id, Task.finish_request.is_not(None))
    is_complete = run is not None and run.status is RunStatus.COMPLETE
    return run if is_complete and not uow.session.scalar(sa.select(committing)) else None


async def _park(app: App, run_id: str) -> float | None:
    """A complete agent still holds its memory. A message wakes it again."""
    if not (run := await app.db.read(_parkable, run_id)):
        return None
    if await session_of(app, run).has_viewer():
        return _WATCHED_SECONDS

    def park(uow: UnitOfWork) -> None:
        if run := _parkable(uow, run_id):
            request_end(uow, run, Wanted.PARKED, AUTOPILOT)

    await app.db.write(park)
    return None


def forget_ended(uow: UnitOfWork, ended: RunEnded) -> None:
    """One that may come back stays ours, and is parked again after its follow-up."""
    if uow.session.get_one(Run, ended.run_id).status in (RunStatus.EXITED, RunStatus.FAILED):
        uow.session.execute(sa.delete(AutomaticRun).where(AutomaticRun.run_id == ended.run_id))


STARTING = Reconciler(
    "autopilot",
    lambda uow: ["all"] if on_autopilot(uow) else [],
    fill_places,
    [
        *(wake_on(kind, lambda _: "all") for kind in (*SECOND_CHANCES, *_NEW_CHANCES)),
        *ROOM_MAY_OPEN,
    ],
)
PARKING = Reconciler(
    "parking",
    lambda uow: uow.session.scalars(
        sa.select(Run.id).join(AutomaticRun).where(Run.status == RunStatus.COMPLETE)
    ),
    _park,
    [wake_on(TaskFinished, lambda event: event.run_id)],
)
