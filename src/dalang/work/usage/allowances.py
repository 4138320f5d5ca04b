"""How much of its plan each agent has used, and until when a limit holds it."""

import asyncio
from datetime import datetime, timedelta

import sqlalchemy as sa

from dalang.agents.records import Quota
from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import Run, configured_adapters
from dalang.work.usage.events import AllowanceChanged
from dalang.work.usage.models import Allowance, LimitedRun
from dalang.work.usage.schemas import LimitOut, WindowOut
from dalang.work.usage.settings import UsageSettings

STALE_AFTER = timedelta(hours=12)
#: By this long after a refusal, the record that names the reset has been read.
SETTLING = timedelta(seconds=3)
_CLOCKS_DIFFER = timedelta(seconds=2)


def allowance_of(uow: UnitOfWork, agent: str) -> Allowance:
    return uow.session.get(Allowance, agent) or uow.add(Allowance(agent=agent))


def note_quota(uow: UnitOfWork, agent: str, quota: Quota) -> None:
    allowance = allowance_of(uow, agent)
    windows = [window.model_dump(mode="json") for window in _merged(allowance, quota)]
    allowance.reported_at = max(quota.time, allowance.reported_at or quota.time)
    if windows != allowance.windows:
        allowance.windows = windows
        uow.record(AllowanceChanged(agent=agent))


def _windows(allowance: Allowance) -> list[WindowOut]:
    return [WindowOut.model_validate(window) for window in allowance.windows]


def _merged(allowance: Allowance, quota: Quota) -> list[WindowOut]:
    """An idle run repeats old news, but within a window use only grows."""

    def progress(window: WindowOut) -> tuple[float, float]:
        return window.resets_at.timestamp() // 60 if window.resets_at else 0, window.used_percent

    windows = {window.label: window for window in _windows(allowance)}
    for new in map(WindowOut.model_validate, quota.windows):
        old = windows.get(new.label)
        is_full = new.used_percent >= 100 and quota.time >= (allowance.reported_at or quota.time)
        if old is None or new.resets_at is None or is_full or progress(new) > progress(old):
            windows[new.label] = new
    return list(windows.values())


def held_until(uow: UnitOfWork, allowance: Allowance) -> datetime | None:
    if allowance.limited_at is None:
        return None
    # A reset that we have acted on already says nothing about a refusal after it.
    resets = [
        window.resets_at + _CLOCKS_DIFFER
        for window in _windows(allowance)
        if window.used_percent >= 100 and window.resets_at
        if allowance.released_at is None or window.resets_at > allowance.released_at
    ]
    guess = timedelta(minutes=uow.settings.of(UsageSettings).retry_minutes)
    return max(max(resets, default=allowance.limited_at + guess), allowance.limited_at + SETTLING)


def limited(uow: UnitOfWork) -> list[Allowance]:
    return list(uow.session.scalars(sa.select(Allowance).where(Allowance.limited_at.is_not(None))))


def holds(uow: UnitOfWork) -> dict[str, str]:
    """The agents that are at their limit, each with words for it."""
    return {
        allowance.agent: f"{allowance.agent} is at its usage limit until {_clock(uow, until)}."
        for allowance in limited(uow)
        if (until := held_until(uow, allowance))
    }


def hold_messages(uow: UnitOfWork, run: Run) -> str | None:
    return holds(uow).get(run.agent)


def _clock(uow: UnitOfWork, time: datetime) -> str:
    local = time.astimezone()
    return f"{local:%H:%M}" if local.date() == uow.now.astimezone().date() else f"{local:%a %H:%M}"


async def list_limits(app: App) -> list[LimitOut]:
    clis = [cli for cli in configured_adapters(app.settings).values() if cli.reports_usage]
    quotas = await asyncio.to_thread(
        lambda: {cli.name: cli.records.latest_quota(cli.env) for cli in clis}
    )
    return await app.db.read(lambda uow: [_describe(uow, *each) for each in quotas.items()])


def _describe(uow: UnitOfWork, agent: str, own: Quota | None) -> LimitOut:
    allowance = uow.session.get(Allowance, agent) or Allowance(agent=agent, windows=[])
    windows = _merged(allowance, own) if own else _windows(allowance)
    times = (allowance.reported_at, own.time if own else None)
    reported = max(filter(None, times), default=None)
    waiting = sa.select(LimitedRun.run_id).filter_by(agent=agent, message_id=None)
    return LimitOut(
        agent=agent,
        windows=[w for w in windows if w.resets_at is None or w.resets_at > uow.now],
        reported_at=reported,
        stale=reported is not None and uow.now - reported > STALE_AFTER,
        held_until=held_until(uow, allowance),
        waiting_runs=list(uow.session.scalars(waiting)),
        fallback=uow.settings.of(UsageSettings).fallback.get(agent),
    )
