"""The daily run: an ordinary turn, at a random time inside the window."""

import random
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from dalang.assistant import chat, turns
from dalang.assistant.callers import is_barred
from dalang.assistant.events import AssistantChanged, DailyRunEnded
from dalang.assistant.failures import OVERLOADED, UNREACHABLE
from dalang.assistant.models import Assistant, TurnKind
from dalang.assistant.settings import AssistantSettings
from dalang.assistant.system_prompts import daily_prompt
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork

RETRY_AFTER, MOST_RETRIES = timedelta(minutes=5), 3
_KEY = "all"


def today(uow: UnitOfWork) -> date:
    return uow.now.astimezone(ZoneInfo(uow.settings.of(AssistantSettings).timezone)).date()


def moment(uow: UnitOfWork, day: date, at: str = "00:00") -> datetime:
    zone = ZoneInfo(uow.settings.of(AssistantSettings).timezone)
    return datetime.combine(day, time.fromisoformat(at), zone).astimezone(UTC)


def _window(uow: UnitOfWork, day: date) -> tuple[datetime, datetime]:
    settings = uow.settings.of(AssistantSettings)
    return moment(uow, day, settings.window_start), moment(uow, day, settings.window_end)


def some_time_tomorrow(uow: UnitOfWork) -> datetime:
    start, end = _window(uow, today(uow) + timedelta(days=1))
    return (start + (end - start) * random.random()).replace(microsecond=0)


def begin_now(uow: UnitOfWork, user_id: str) -> tuple[str, turns.Job | None]:
    assistant = turns.assistant_of(uow, user_id)
    if is_barred(uow, user_id):
        raise Conflict("That user is disabled or a client, so nothing is done in their name.")
    if not (prompt := daily_prompt(uow)):
        raise Conflict("There is nothing to do each day. Set assistant.daily_prompt.")
    if assistant.next_run_at:
        assistant.next_run_at = some_time_tomorrow(uow)
    return turns.add(uow, assistant, TurnKind.DAILY, prompt)


def _begin_if_due(uow: UnitOfWork, user_id: str) -> tuple[str, turns.Job | None]:
    """The time moves on in the transaction that adds the turn, so a run happens once."""
    assistant = turns.assistant_of(uow, user_id)
    if assistant.next_run_at and assistant.next_run_at <= uow.now:
        under_way = any(turn.kind is TurnKind.DAILY for turn in turns.open_turns(uow, user_id))
        if daily_prompt(uow) and not (under_way or is_barred(uow, user_id)):
            return begin_now(uow, user_id)
        assistant.next_run_at = some_time_tomorrow(uow)
    return "", None


def on_ended(uow: UnitOfWork, ended: DailyRunEnded) -> None:
    if not (assistant := uow.session.get(Assistant, ended.user_id)) or not assistant.next_run_at:
        return
    (start, end), again = _window(uow, today(uow)), uow.now + RETRY_AFTER
    never_began = ended.error in (UNREACHABLE, OVERLOADED)
    if never_began and assistant.retries < MOST_RETRIES and start <= again <= end:
        assistant.next_run_at, assistant.retries = again, assistant.retries + 1
    else:
        assistant.retries = 0


def _earliest(uow: UnitOfWork) -> datetime | None:
    return uow.session.scalar(sa.select(sa.func.min(Assistant.next_run_at)))


async def fire_due(app: App, _key: str = _KEY) -> float | None:
    due = sa.select(Assistant.user_id).where(Assistant.next_run_at <= app.clock())
    for user_id in await app.db.read(lambda uow: uow.session.scalars(due).all()):
        with suppress(Conflict):  # removed meanwhile
            await chat.submit(app, user_id, partial(_begin_if_due, user_id=user_id))
    earliest = await app.db.read(_earliest)
    return max(0, (earliest - app.clock()).total_seconds()) if earliest else None


RECONCILER = Reconciler(
    "daily runs",
    pending=lambda uow: [_KEY] if _earliest(uow) else [],
    step=fire_due,
    wakes=[wake_on(AssistantChanged, lambda _: _KEY), wake_on(DailyRunEnded, lambda _: _KEY)],
)
