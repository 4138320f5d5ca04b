"""The typing indicator, while a reply is due or still going out. Its errors change nothing."""

import time
from contextlib import suppress
from datetime import timedelta

import sqlalchemy as sa

from dalang.connect.telegram import connection
from dalang.connect.telegram.models import Chat, Outgoing, SendState
from dalang.connect.telegram.settings import TelegramSettings
from dalang.connect.telegram.wire import TelegramError, TryLater
from dalang.core.app import App
from dalang.core.reconcile import Reconciler
from dalang.core.unit_of_work import UnitOfWork

LONGEST_DUE = timedelta(minutes=10)
_REFRESH_SECONDS = 4  # Telegram shows it for five


def due_chats(uow: UnitOfWork) -> list[int]:
    return list(
        uow.session.scalars(sa.select(Chat.id).where(Chat.due_since > uow.now - LONGEST_DUE))
    )


def start(app: App, chat_id: int) -> None:
    app.reconcilers.wake(RECONCILER, str(chat_id))


def rearm(app: App, chat_id: int) -> None:
    """A message that arrives ends the indicator."""
    app.resource(_next_at).pop(chat_id, None)
    start(app, chat_id)


def _next_at(_app: App) -> dict[int, float]:
    return {}


async def _step(app: App, key: str) -> float | None:
    chat_id, next_at = int(key), app.resource(_next_at)
    if (to := await app.db.read(_address_if_busy, chat_id)) is None:
        return None
    if (wait := next_at.get(chat_id, 0) - time.monotonic()) > 0:
        return wait
    next_at[chat_id] = time.monotonic() + _REFRESH_SECONDS
    with suppress(TelegramError):
        try:
            await (await app.resource(connection.Connection).client(to)).show_typing(chat_id)
        except TryLater as later:
            next_at[chat_id] = time.monotonic() + max(later.seconds or 0, _REFRESH_SECONDS)
    return 0


def _address_if_busy(uow: UnitOfWork, chat_id: int) -> connection.Address | None:
    if not uow.settings.of(TelegramSettings).typing:
        return None
    going_out = Outgoing.state.in_([SendState.PENDING, SendState.SENDING])
    more = uow.count(
        Outgoing, Outgoing.chat_id == chat_id, going_out, Outgoing.not_before.is_(None)
    )
    return connection.address(uow.settings) if more or chat_id in due_chats(uow) else None


RECONCILER = Reconciler("telegram typing", lambda uow: map(str, due_chats(uow)), _step)
