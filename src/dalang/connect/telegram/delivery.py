"""Each chat's messages go in order, and at most once: a doubtful one is never sent again."""

from contextlib import suppress
from datetime import timedelta

import sqlalchemy as sa

from dalang.connect.telegram import connection, progress, texts
from dalang.connect.telegram.client import Client
from dalang.connect.telegram.events import OutboxChanged
from dalang.connect.telegram.models import Outgoing, SendState
from dalang.connect.telegram.settings import TelegramSettings
from dalang.connect.telegram.wire import Button, MaybeSent, Refused, TryLater
from dalang.core.app import App
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork

_UNREACHABLE_SECONDS = 5
_LONGEST_LABEL = 60
_HAS_WORK = Outgoing.state.in_([SendState.PENDING, SendState.SENDING]) | Outgoing.is_stale


async def _step(app: App, chat_id: str) -> float | None:
    to, row = connection.address(app.settings), await app.db.read(_next, int(chat_id))
    if to is None or row is None:
        return None
    if row.not_before and (wait := (row.not_before - app.clock()).total_seconds()) > 0:
        return wait
    settings = app.settings.of(TelegramSettings)
    if row.state is SendState.SENDING:
        await app.db.write(_end, row.id, SendState.UNCERTAIN, "The server stopped as it was sent.")
    elif row.chat_id not in (settings.chat_id, *settings.allowed_user_ids):
        await app.db.write(_end, row.id, SendState.WITHDRAWN, "The chat is not allowed any more.")
    else:
        client = await app.resource(connection.Connection).client(to)
        try:
            await (_show_outcome if row.is_stale else _send)(app, client, row)
        except TryLater as later:
            await app.db.write(_put_off, row.id, later)
    return 0


def _next(uow: UnitOfWork, chat_id: int) -> Outgoing | None:
    query = sa.select(Outgoing).where(Outgoing.chat_id == chat_id, _HAS_WORK)
    return uow.session.scalar(query.order_by(sa.text("rowid")).limit(1))


async def _send(app: App, client: Client, row: Outgoing) -> None:
    if not await app.db.write(_begin, row.id):
        return
    buttons = [
        Button(texts.fitting(texts.sanitised(label), _LONGEST_LABEL) or "…", f"{row.id}:{index}")
        for index, label in enumerate(row.choices)
    ]
    try:
        message_id = await client.send(row.chat_id, row.text, buttons)
    except (MaybeSent, Refused) as error:
        state = SendState.FAILED if isinstance(error, Refused) else SendState.UNCERTAIN
        await app.db.write(_end, row.id, state, error.message)
    else:
        await app.db.write(_end, row.id, SendState.SENT, None, message_id)
        progress.rearm(app, row.chat_id)


async def _show_outcome(app: App, client: Client, row: Outgoing) -> None:
    if row.message_id:
        with suppress(MaybeSent, Refused):  # the buttons stay, and do nothing
            await client.rewrite(row.chat_id, row.message_id, f"{row.text}\n\n{row.outcome}")

    def shown(uow: UnitOfWork) -> None:
        uow.session.get_one(Outgoing, row.id).is_stale = False

    await app.db.write(shown)


def _begin(uow: UnitOfWork, row_id: str) -> bool:
    row = uow.session.get_one(Outgoing, row_id)
    if row.state is SendState.PENDING:
        row.state = SendState.SENDING
    return row.state is SendState.SENDING


def _end(
    uow: UnitOfWork,
    row_id: str,
    state: SendState,
    problem: str | None,
    message_id: int | None = None,
) -> None:
    row = uow.session.get_one(Outgoing, row_id)
    row.state, row.problem, row.message_id = state, problem, message_id
    row.is_stale = row.is_stale and state is SendState.SENT
    uow.record(OutboxChanged(chat_id=row.chat_id))


def _put_off(uow: UnitOfWork, row_id: str, later: TryLater) -> None:
    row = uow.session.get_one(Outgoing, row_id)
    row.not_before = uow.now + timedelta(seconds=later.seconds or _UNREACHABLE_SECONDS)
    if row.state is SendState.SENDING:
        row.state = SendState.WITHDRAWN if row.outcome else SendState.PENDING
        row.problem, row.is_stale = later.message, False


RECONCILER = Reconciler(
    "telegram outbox",
    lambda uow: map(
        str, uow.session.scalars(sa.select(Outgoing.chat_id).where(_HAS_WORK).distinct())
    ),
    _step,
    [wake_on(OutboxChanged, lambda event: str(event.chat_id))],
)
