"""Pausing a task that is getting nowhere. Its work is kept, and a resume goes on with it."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import sqlalchemy as sa

from dalang.agents.signals import ToolStarted, TurnEnded
from dalang.base.notifications.api import Level, notify
from dalang.core.actors import SYSTEM
from dalang.core.app import App
from dalang.core.events import EventRow
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.settings import SettingChanged
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import (
    Cause,
    HookCall,
    LaunchRequested,
    Outcome,
    Run,
    RunActivity,
    RunEnded,
    RunStatus,
    Wanted,
    status,
    try_relaunch,
)
from dalang.work.checkpoints.api import request_pause
from dalang.work.usage.events import Braked, UsageRecorded
from dalang.work.usage.models import Brake, BrakeKind, RecentCalls
from dalang.work.usage.schemas import BrakeOut
from dalang.work.usage.settings import UsageSettings

_LONGEST_CYCLE = 3
#: Command agents report nothing while they work, and so cannot be judged.
AT_WORK = (
    Run.status == RunStatus.WORKING,
    Run.wanted == Wanted.RUNNING,
    Run.task_id.is_not(None),
    Run.agent_kind != "command",
    ~sa.exists().where(Brake.run_id == Run.id),
)


def apply(uow: UnitOfWork, run: Run, kind: BrakeKind, reason: str) -> None:
    uow.add(Brake(run_id=run.id, kind=kind, reason=reason, created_at=uow.now))
    # A stalled agent would not read a request for a checkpoint.
    request_pause(uow, SYSTEM, run.id, at_once=kind is BrakeKind.STALL)
    braked = Braked(kind=kind, reason=reason, **run.subjects())
    uow.record(braked)
    key = f"brake:{run.launch_id}"
    notify(uow, key, Level.WARNING, f"Paused: {run.title}", reason, about=braked)


def try_resume(uow: UnitOfWork, run: Run, agent: str | None = None) -> bool:
    """A refusal leaves it parked, and says why."""
    if refusal := try_relaunch(uow, run, Cause.RESUME, agent):
        status.announce(uow, run, run.status, refusal)
    return refusal is None


def follow_run_end(uow: UnitOfWork, ended: RunEnded) -> None:
    uow.session.execute(sa.delete(RecentCalls).filter_by(run_id=ended.run_id))
    if not (brake := uow.session.get(Brake, ended.run_id)):
        return
    if brake.run.complete or ended.outcome not in (Outcome.PARKED, Outcome.INTERRUPTED):
        uow.session.delete(brake)
        uow.session.flush()
    elif brake.run.status is RunStatus.PARKED:
        status.announce(uow, brake.run, RunStatus.PARKED, brake.reason)


def follow_launch(uow: UnitOfWork, requested: LaunchRequested) -> None:
    uow.session.execute(sa.delete(Brake).filter_by(run_id=requested.run_id))


def list_brakes(uow: UnitOfWork) -> list[BrakeOut]:
    return [
        BrakeOut(
            run_id=brake.run_id,
            task_id=brake.run.task_id,
            title=brake.run.title,
            kind=brake.kind,
            affordable=brake.affordable,
            reason=brake.reason,
            created_at=brake.created_at,
        )
        for brake in uow.session.scalars(sa.select(Brake).order_by(Brake.created_at))
    ]


def is_loop(digests: Sequence[str], repeats: int) -> bool:
    """Whether they end with the same one, two or three calls, over and over."""
    return any(
        list(digests[-length * repeats :]) == list(digests[-length:]) * repeats
        for length in range(1, _LONGEST_CYCLE + 1)
    )


def watch_for_loop(uow: UnitOfWork, call: HookCall) -> None:
    run, signal = call.run, call.report.signal
    repeats = uow.settings.of(UsageSettings).loop_repeats
    if isinstance(signal, TurnEnded) and not call.report.from_subagent:
        uow.session.execute(sa.delete(RecentCalls).filter_by(run_id=run.id))
    if not (isinstance(signal, ToolStarted) and signal.digest and repeats):
        return
    recent = uow.session.get(RecentCalls, run.id) or uow.add(RecentCalls(run_id=run.id, digests=[]))
    # Subagents that fan out may well all begin with the same call.
    caller = call.report.subagent.id[-6:] if call.report.subagent else ""
    recent.digests = [*recent.digests, caller + signal.digest[:8]][-_LONGEST_CYCLE * repeats :]
    if not is_loop(recent.digests, max(repeats, 2)):
        return
    if uow.session.scalar(sa.select(Run.id).where(Run.id == run.id, *AT_WORK)):
        reason = (
            f"Its agent made the same calls {repeats} times in a row, last {signal.tool}: "
            f"{signal.summary}\nSend it a message to set it right."
        )
        apply(uow, run, BrakeKind.LOOP, reason)


def _silent_runs(uow: UnitOfWork) -> dict[str, datetime]:
    """Each with the time of its last sign of life."""
    if not (minutes := uow.settings.of(UsageSettings).stall_minutes):
        return {}
    deadline = uow.now - timedelta(minutes=minutes)
    last_sign = (
        sa.select(EventRow.time)
        .where(EventRow.run_id == Run.id, EventRow.type.in_([RunActivity.type, UsageRecorded.type]))
        .order_by(EventRow.id.desc())
        .limit(1)
        .scalar_subquery()
    )
    query = sa.select(Run.id, last_sign).where(*AT_WORK, Run.status_since < deadline)
    query = query.where(Run.holdup.is_(None))  # such a wait has its own bound
    return {run_id: time for run_id, time in uow.session.execute(query) if time and time < deadline}


def _suspects(_app: App) -> dict[tuple[str, datetime], datetime]:
    """When each silence was first found too long."""
    return {}


async def stop_stalled(app: App, _key: str) -> float | None:
    """It looks twice: a machine that has just woken up has not heard from its agents either."""
    minutes, suspects = app.settings.of(UsageSettings).stall_minutes, app.resource(_suspects)
    second_look = timedelta(minutes=minutes / 10)
    silent = {s: suspects.get(s, app.clock()) for s in (await app.db.read(_silent_runs)).items()}
    suspects.clear()
    suspects.update(silent)

    def stop(uow: UnitOfWork, run_id: str) -> None:
        if run_id in _silent_runs(uow):
            reason = f"Its agent did nothing for {minutes:g} minutes. Resume it to try again."
            apply(uow, uow.session.get_one(Run, run_id), BrakeKind.STALL, reason)

    for (run_id, _), since in silent.items():
        if app.clock() - since >= second_look:
            await app.db.write(stop, run_id)
    return second_look.total_seconds() if silent else None


RECONCILER = Reconciler(
    "stalls", lambda uow: ["all"], stop_stalled, [wake_on(SettingChanged, lambda event: "all")]
)
