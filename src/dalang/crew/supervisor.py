"""The reconciler of one specialist: see its wrap-up through, wake it, refresh it, or park it."""

import asyncio

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.core.app import App
from dalang.core.errors import DalangError, Unavailable
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.crew import crew_tasks, roster, wrap_ups
from dalang.crew.events import SpecialistChanged
from dalang.crew.mail import delivery
from dalang.crew.models import Asker, Parting, Specialist, State
from dalang.crew.roster import CREW
from dalang.crew.settings import CrewSettings
from dalang.runs.messages.api import unfinished
from dalang.runs.runs.api import (
    Cause,
    Run,
    RunFiles,
    RunKind,
    RunStatus,
    RunStatusChanged,
    Wanted,
    adapter_of,
    default_agent,
    request_end,
    session_of,
)
from dalang.work.landing.api import LandingChanged
from dalang.work.scheduler.api import ROOM_MAY_OPEN, Place, no_room
from dalang.work.tasks.api import (
    Checked,
    FinishFailed,
    StageChanged,
    Task,
    TaskDeleted,
    TaskFinished,
)

#: A CLI writes down how full its context is just after its turn's last hook.
_RECORD_SECONDS = 1.5
_WATCHED_SECONDS = 60
_HAS_INTENT = Specialist.summoned_by.is_not(None) | Specialist.wrap_up_by.is_not(None)
_IDLE = (
    sa.select(Specialist)
    .join(Task)
    .join(Run, Run.id == Task.run_id)
    .where(Run.status == RunStatus.IDLE, Run.kind == RunKind.SPECIALIST)
    .order_by(Run.status_since)
)


def _pending(uow: UnitOfWork) -> list[str]:
    intents = uow.session.scalars(sa.select(Specialist.id).where(_HAS_INTENT))
    return [*intents, *uow.session.scalars(_IDLE.with_only_columns(Specialist.id))]


async def _tend(app: App, specialist_id: str) -> float | None:
    specialist = await app.db.read(lambda uow: uow.session.get(Specialist, specialist_id))
    if specialist is None:
        return None
    if specialist.wrap_up_by:
        await app.db.write(wrap_ups.follow, specialist.id)
    elif specialist.summoned_by:
        await _wake(app, specialist)
    elif specialist.run and specialist.run.status is RunStatus.IDLE:
        return await _rest(app, specialist, specialist.run)
    return None


async def _wake(app: App, specialist: Specialist) -> None:
    try:
        if await app.db.write(_may_start, specialist.id):
            await app.db.write(_start, specialist.id, await crew_tasks.check(app, specialist))
    except Unavailable:
        raise
    except DalangError as refusal:
        await app.db.write(_give_up, specialist.id, refusal.message)


def _may_start(uow: UnitOfWork, specialist_id: str) -> bool:
    specialist = uow.session.get(Specialist, specialist_id)
    if (
        specialist is None
        or not specialist.summoned_by
        or crew_tasks.is_being_landed(uow, specialist)
    ):
        return False
    if specialist.run and specialist.state is State.LIVE:
        if specialist.run.wanted is Wanted.RUNNING and not specialist.parting:
            specialist.summoned_by = None
            roster.announce(uow, specialist)
        return False
    if specialist.summoned_by is Asker.PERSON:
        return True
    agent = _place(uow, specialist).agent
    if reason := no_room(uow, specialist.project, agent, with_idle_crew=True):
        roster.set_note(uow, specialist, f"It is waiting to start. {reason}")
        if not no_room(uow, specialist.project, agent, has_place=True):
            _free_a_place(uow, specialist)
    return reason is None


def _free_a_place(uow: UnitOfWork, waiting: Specialist) -> None:
    """Idle specialists must not keep out one who has work, and whom they may be waiting for."""
    idle = uow.session.scalars(_IDLE.where(Specialist.crew_id == waiting.crew_id)).all()
    runs = [each.run for each in idle if each.run and not (each.parting or each.wrap_up_by)]
    if all(run.wanted is Wanted.RUNNING for run in runs):  # else one is already on its way out
        for run in [run for run in runs if not run.draft and not unfinished(uow, run.id)][:1]:
            request_end(uow, run, Wanted.PARKED, CREW)


def _place(uow: UnitOfWork, specialist: Specialist) -> Place:
    agent = specialist.run.agent if specialist.run else specialist.agent or specialist.project.agent
    return Place(specialist.project_id, agent or default_agent(uow.settings))


def reserved_places(uow: UnitOfWork) -> list[Place]:
    summoned = uow.session.scalars(sa.select(Specialist).where(Specialist.summoned_by.is_not(None)))
    return [_place(uow, each) for each in summoned if each.state is not State.LIVE]


def _start(uow: UnitOfWork, specialist_id: str, checked: Checked) -> None:
    if _may_start(uow, specialist_id):
        specialist = uow.session.get_one(Specialist, specialist_id)
        cause = Cause.MESSAGE if delivery.waiting(uow, specialist) else Cause.RESUME
        crew_tasks.start(uow, specialist, checked, CREW, cause)


def _give_up(uow: UnitOfWork, specialist_id: str, reason: str) -> None:
    if specialist := uow.session.get(Specialist, specialist_id):
        specialist.summoned_by = None
        roster.set_note(uow, specialist, reason)
        key = f"crew start:{specialist.id}:{uow.now:%FT%H}"
        notify(uow, key, Level.ERROR, f"{specialist.prefix} could not start", reason)


async def _rest(app: App, specialist: Specialist, run: Run) -> float | None:
    settings, idle = app.settings.of(CrewSettings), (app.clock() - run.status_since).total_seconds()
    if idle < _RECORD_SECONDS:
        return _RECORD_SECONDS - idle
    if settings.refresh_at_percent and run.conversation_id != specialist.full_conversation:
        adapter, files = adapter_of(app.settings, run), RunFiles(app.home, run.id, "live")
        used = await asyncio.to_thread(
            adapter.records.context_percent, files.folder, run.transcript_path
        )
        if used >= settings.refresh_at_percent:
            await app.db.write(_refresh, specialist.id)
            return None
    if not settings.idle_minutes:
        return None
    if (left := settings.idle_minutes * 60 - idle) > 0:
        return left
    if await session_of(app, run).has_viewer():
        return _WATCHED_SECONDS
    await app.db.write(_park, specialist.id)
    return None


def _at_rest(uow: UnitOfWork, specialist: Specialist) -> Run | None:
    run = specialist.run
    is_idle = run and run.status is RunStatus.IDLE and run.wanted is Wanted.RUNNING
    is_due = specialist.parting or specialist.wrap_up_by or (run and unfinished(uow, run.id))
    return run if is_idle and not is_due else None


def _refresh(uow: UnitOfWork, specialist_id: str) -> None:
    specialist = uow.session.get(Specialist, specialist_id)
    if specialist and (run := _at_rest(uow, specialist)):
        specialist.full_conversation = run.conversation_id
        crew_tasks.part(uow, specialist, run, Parting.REFRESH)


def _park(uow: UnitOfWork, specialist_id: str) -> None:
    """It keeps its conversation, so parking costs no turn."""
    specialist = uow.session.get(Specialist, specialist_id)
    if specialist and (run := _at_rest(uow, specialist)):
        request_end(uow, run, Wanted.PARKED, CREW)


async def _look_over(app: App, _key: str) -> None:
    for specialist_id in await app.db.read(_pending):
        app.reconcilers.wake(TENDING, specialist_id)


TENDING = Reconciler(
    "specialists", _pending, _tend, [wake_on(SpecialistChanged, lambda e: e.specialist_id)]
)
#: These events name no specialist, so a pass finds those that they may concern.
LOOKING_OVER = Reconciler(
    "crews",
    lambda uow: (),
    _look_over,
    [
        wake_on(RunStatusChanged, lambda event: "all" if event.status is RunStatus.IDLE else None),
        *ROOM_MAY_OPEN,
        *(
            wake_on(kind, lambda event: "all")
            for kind in (LandingChanged, TaskFinished, FinishFailed, StageChanged, TaskDeleted)
        ),
    ],
)
