"""A run that a usage limit cut short is told once to go on, or is handed to another agent."""

from datetime import timedelta

import sqlalchemy as sa

from dalang.agents.signals import Failure, PromptSubmitted, ToolStarted, TurnEnded
from dalang.base.notifications.api import Level, notify
from dalang.core.actors import SYSTEM, Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, DalangError
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.settings import SettingChanged
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages import api as messages
from dalang.runs.messages.api import Message
from dalang.runs.runs.api import (
    Cause,
    HookCall,
    LaunchRequested,
    Outcome,
    Process,
    RunEnded,
    RunFiles,
    RunStatus,
    Wanted,
    automation,
    choose_adapter,
    request_end,
    require_ready,
    status,
)
from dalang.work.scheduler.api import HoldLifted
from dalang.work.usage import allowances
from dalang.work.usage.brakes import try_resume
from dalang.work.usage.events import AllowanceChanged, LimitPassed, LimitReached
from dalang.work.usage.models import Allowance, LimitedRun
from dalang.work.usage.settings import UsageSettings

GO_ON = "The usage limit has reset. Go on from where you stopped."
_SOON = 0.5


def follow_hook(uow: UnitOfWork, call: HookCall) -> None:
    run, signal = call.run, call.report.signal
    if call.report.from_subagent:
        return
    if isinstance(signal, TurnEnded) and signal.failure is Failure.LIMIT:
        _forget(uow, run.id)
        allowance = allowances.allowance_of(uow, run.agent)
        allowance.limited_at = allowance.limited_at or uow.now
        uow.add(LimitedRun(run_id=run.id, agent=run.agent))
        reached = LimitReached(agent=run.agent, **run.subjects())
        uow.record(reached)
        key = f"limit:{run.agent}:{allowance.limited_at.isoformat()}"
        title = f"{run.agent} has reached its usage limit"
        notify(uow, key, Level.WARNING, title, signal.last_message[:500], about=reached)
    elif isinstance(signal, PromptSubmitted) and messages.was_ours(uow, call):
        # A message that was held goes first, and is no reason to withdraw ours.
        told = LimitedRun.run_id == run.id, LimitedRun.message_id.is_not(None)
        uow.session.execute(sa.delete(LimitedRun).where(*told))
    elif isinstance(signal, PromptSubmitted | ToolStarted | TurnEnded):
        _forget(uow, run.id)  # a person, or the CLI itself, has resumed it


def _forget(uow: UnitOfWork, run_id: str) -> None:
    if waiting := uow.session.get(LimitedRun, run_id):
        message = uow.session.get(Message, waiting.message_id) if waiting.message_id else None
        uow.session.delete(waiting)
        uow.session.flush()
        if message:
            messages.withdraw(uow, message)


def follow_run_end(uow: UnitOfWork, ended: RunEnded) -> None:
    waiting = uow.session.get(LimitedRun, ended.run_id)
    handing_over = waiting and waiting.successor and ended.outcome is Outcome.PARKED
    if ended.outcome is not Outcome.INTERRUPTED and not handing_over:
        _forget(uow, ended.run_id)


def follow_launch(uow: UnitOfWork, requested: LaunchRequested) -> None:
    if requested.cause is not Cause.RECOVERY:
        _forget(uow, requested.run_id)


def release_now(uow: UnitOfWork, actor: Actor, agent: str) -> None:
    """For a person who has bought more, or has logged in to another account."""
    allowance = uow.session.get(Allowance, agent)
    if allowance is None or allowance.limited_at is None:
        raise Conflict(f"{agent[:100]!r} is not held at a usage limit.", code="not_limited")
    _release(uow, allowance, actor)
    for waiting in _waiting(uow):
        if waiting.agent == agent and not waiting.successor:
            _tell_to_go_on(uow, waiting)


def _release(uow: UnitOfWork, allowance: Allowance, by: Actor = SYSTEM) -> None:
    allowance.limited_at, allowance.released_at = None, uow.now
    uow.record(AllowanceChanged(agent=allowance.agent), by)
    uow.record(HoldLifted(), by)


def _waiting(uow: UnitOfWork) -> list[LimitedRun]:
    return list(uow.session.scalars(sa.select(LimitedRun).filter_by(message_id=None)))


def _tell_to_go_on(uow: UnitOfWork, waiting: LimitedRun) -> None:
    waiting.message_id = messages.enqueue(uow, waiting.run, GO_ON).id
    uow.record(LimitPassed(agent=waiting.agent, **waiting.run.subjects()))


def advance(uow: UnitOfWork, successors: dict[str, str]) -> float | None:
    """Returns the seconds until something is due. `successors` are fallbacks that can start."""
    waits, ends = [], {}
    for allowance in allowances.limited(uow):
        until = allowances.held_until(uow, allowance)
        if until is None or allowance.limited_at is None or until <= uow.now:
            _release(uow, allowance)
            continue
        settled = allowance.limited_at + allowances.SETTLING
        ends[allowance.agent] = until if settled <= uow.now else uow.now
        waits.append(((until if settled <= uow.now else settled) - uow.now).total_seconds())
    patience = timedelta(minutes=uow.settings.of(UsageSettings).fallback_minutes)
    holds, paused = allowances.holds(uow), automation.paused(uow.settings)
    for waiting in _waiting(uow):
        run, successor = waiting.run, successors.get(waiting.agent)
        if waiting.successor:
            _hand_over(uow, waiting, waiting.successor)
        elif paused or run.wanted is not Wanted.RUNNING:
            continue
        elif run.process is Process.LIVE and RunFiles(uow.home, run.id, run.launch_id).spooled():
            waits.append(_SOON)  # those hooks may say that it has gone on by itself
        elif waiting.agent not in ends:
            _tell_to_go_on(uow, waiting)
        elif (
            successor not in (None, *ends)
            and run.task_id is not None
            and ends[waiting.agent] > uow.now + patience
        ):
            waiting.successor = successor
            request_end(uow, run, Wanted.PARKED)
        elif run.status is RunStatus.IDLE and ends[waiting.agent] > uow.now:
            status.refresh(uow, run, f"{holds[waiting.agent]} It goes on by itself then.")
    return min(waits, default=None)


def _hand_over(uow: UnitOfWork, waiting: LimitedRun, successor: str) -> None:
    run, agent = waiting.run, waiting.agent
    if run.process is not Process.ENDED:
        return
    _forget(uow, run.id)
    if try_resume(uow, run, successor):
        run.launch.note = f"{agent} reached its usage limit."
        uow.record(LimitPassed(agent=successor, **run.subjects()))


async def _successor(app: App, agent: str, name: str) -> str | None:
    try:
        adapter = choose_adapter(app.settings, name)
        await require_ready(app, adapter)
    except DalangError as error:
        key, why = f"fallback:{agent}:{name}:{app.clock().date()}", error.message
        title = f"{name} cannot take over from {agent}"
        await app.db.write(lambda uow: notify(uow, key, Level.WARNING, title, why))
        return None
    return adapter.name


def _pending(uow: UnitOfWork) -> list[str]:
    return ["all"] if allowances.limited(uow) or _waiting(uow) else []


async def _step(app: App, _key: str) -> float | None:
    if not await app.db.read(_pending):
        return None
    held = await app.db.read(allowances.holds)
    successors = {
        agent: successor
        for agent, name in app.settings.of(UsageSettings).fallback.items()
        if agent in held and (successor := await _successor(app, agent, name))
    }
    return await app.db.write(advance, successors)


RECONCILER = Reconciler(
    "usage limits",
    _pending,
    _step,
    [
        wake_on(kind, lambda event: "all")
        for kind in (LimitReached, AllowanceChanged, RunEnded, SettingChanged)
    ],
)
