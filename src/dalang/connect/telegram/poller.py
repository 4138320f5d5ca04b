"""One long poll. An update's effect is stored with its offset, so none has it twice."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

import sqlalchemy as sa

from dalang.connect.telegram import (
    commands,
    confirmations,
    inbox,
    operators,
    outbox,
    progress,
    texts,
)
from dalang.connect.telegram.client import Client
from dalang.connect.telegram.connection import Address, Connection, address
from dalang.connect.telegram.events import TelegramChanged
from dalang.connect.telegram.models import Offset, Outgoing, Purpose
from dalang.connect.telegram.settings import TelegramSettings
from dalang.connect.telegram.wire import Incoming, Refused, TelegramError, TryLater
from dalang.core.actors import Actor, Capability, Credential
from dalang.core.app import App
from dalang.core.errors import DalangError, InvalidInput, Unavailable
from dalang.core.events import Event
from dalang.core.logs import log
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.settings import SettingChanged
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.questions.api import notice_terminal_answer
from dalang.runs.runs.api import require_ready

POLL_SECONDS, POLL_SECONDS_WHILE_DUE = 25, 4
_AFTER_FAILURE_SECONDS, _AFTER_REFUSAL_SECONDS = 3, 30
_LONGEST_TOAST = 200
# Telegram keeps an update for a day, and after a quiet week it starts from a random number.
_OFFSET_LIFETIME = timedelta(days=2)
_KEY = "poll"
#: Of an allowed user in person. The operator has only what its token has.
_CAPABILITIES = frozenset(
    {
        *(Capability.TASKS_READ, Capability.RUNS_READ, Capability.RUNS_WRITE),
        *(Capability.RUNS_SPAWN, Capability.PROJECTS_WRITE),
    }
)

Effect = Callable[[UnitOfWork], object]


async def _step(app: App, _key: str) -> float | None:
    connection = app.resource(Connection)
    if (to := address(app.settings)) is None:
        connection.close()
        connection.problem = None
        return None

    async def has_changed() -> bool:
        return address(app.settings) != to

    try:
        client = await connection.client(to)
        if connection.bot_name is None:
            await _note(app, await client.name(), connection.problem)
        offset, seconds = await app.db.read(_next_poll, to)
        seconds = 0 if connection.problem else seconds  # so that its end is seen at once
        updates = await app.events.unless(client.updates(offset, seconds), has_changed, _is_setting)
    except TelegramError as error:
        await _note(app, connection.bot_name, error.message)
        usual = _AFTER_REFUSAL_SECONDS if isinstance(error, Refused) else _AFTER_FAILURE_SECONDS
        pause = asyncio.sleep((isinstance(error, TryLater) and error.seconds) or usual)
        await app.events.unless(pause, has_changed, _is_setting)  # only a new token cuts it short
        return 0
    await _note(app, connection.bot_name, None)
    for update in updates or ():
        await _take(app, client, to, update)
    return 0


def _is_setting(event: Event) -> bool:
    return isinstance(event, SettingChanged)


async def _note(app: App, bot_name: str | None, problem: str | None) -> None:
    connection = app.resource(Connection)
    if (connection.bot_name, connection.problem) != (bot_name, problem):
        connection.bot_name, connection.problem = bot_name, problem
        await app.db.write(UnitOfWork.record, TelegramChanged())


async def _note_stranger(app: App, user_id: int, name: str) -> None:
    connection = app.resource(Connection)
    earlier, connection.stranger = connection.stranger, (user_id, name)
    if earlier is None or earlier[0] != user_id:
        await app.db.write(UnitOfWork.record, TelegramChanged())


def _next_poll(uow: UnitOfWork, to: Address) -> tuple[int, int]:
    offset = uow.session.get(Offset, to.bot)
    seconds = POLL_SECONDS_WHILE_DUE if progress.due_chats(uow) else POLL_SECONDS
    return (
        offset.next_update if offset and uow.now < offset.stored_at + _OFFSET_LIFETIME else 0,
        seconds,
    )


async def _take(app: App, client: Client, to: Address, update: Incoming) -> None:
    def commit(uow: UnitOfWork, effect: Effect | None) -> None:
        uow.session.merge(Offset(bot=to.bot, next_update=update.id + 1, stored_at=uow.now))
        if effect:
            effect(uow)

    settings = app.settings.of(TelegramSettings)
    is_allowed = update.user_id in settings.allowed_user_ids
    if not (is_allowed and (update.is_private or update.chat_id == settings.chat_id)):
        if update.user_id and update.is_private:
            await _note_stranger(app, update.user_id, update.user_name[:100])
        return await app.db.write(commit, None)
    name = f"telegram:{update.user_id}"
    person = Actor("user", name, name, _CAPABILITIES, credential=Credential("Telegram"))
    complaint = ""
    try:
        await app.db.write(commit, await (_tap if update.tap_id else _words)(app, person, update))
    except Unavailable:
        raise
    except DalangError as error:
        complaint = error.message
    except Exception:  # else this one update would be fetched for ever, and hold up the rest
        log.exception("telegram_update_failed")
        complaint = "Dalang could not handle that. Its log says why."
    if complaint:
        told = None if update.tap_id else lambda uow: outbox.say(uow, update.chat_id, complaint)
        await app.db.write(commit, told)
    if update.tap_id:
        toast = texts.fitting(texts.sanitised(complaint), _LONGEST_TOAST)
        app.spawn(_answer_tap(client, update.tap_id, toast))
    return progress.start(app, update.chat_id)


async def _answer_tap(client: Client, tap_id: str, toast: str) -> None:
    with suppress(TelegramError):
        await client.answer_tap(tap_id, toast)


async def _words(app: App, person: Actor, update: Incoming) -> Effect | None:
    chat_id, text = update.chat_id, update.text
    may_command = update.is_private or commands.parse(text)[0] == "/status"
    if may_command and (said := await commands.answer(app, person, chat_id, text)):
        return lambda uow: outbox.say(uow, chat_id, said)
    if update.replies_to and (question_id := await app.db.read(_quoted_question, update)):
        await notice_terminal_answer(app, question_id)
        return lambda uow: inbox.answer(uow, person, question_id, text)
    if not update.is_private:
        return None
    if not text.strip():
        raise InvalidInput("Only text reaches the operator.")
    if app.settings.of(TelegramSettings).agent_token:
        await require_ready(app, operators.chosen_adapter(app))
    return lambda uow: operators.tell(uow, person, chat_id, text)


def _quoted_question(uow: UnitOfWork, update: Incoming) -> str | None:
    quoted = sa.select(Outgoing.about).filter_by(
        chat_id=update.chat_id, message_id=update.replies_to, purpose=Purpose.QUESTION
    )
    return uow.session.scalar(quoted.order_by(Outgoing.created_at.desc()).limit(1))


async def _tap(app: App, person: Actor, update: Incoming) -> Effect:
    row, _ = await app.db.read(_tapped, update)
    if row.purpose is Purpose.QUESTION:
        await notice_terminal_answer(app, str(row.about))

    def act(uow: UnitOfWork) -> None:
        row, index = _tapped(uow, update)
        label = row.choices[index]
        if row.purpose is Purpose.QUESTION:
            inbox.answer(uow, person, str(row.about), label)
        elif row.purpose is Purpose.CONFIRMATION:
            confirmations.decide(uow, person, row, index)
        else:
            outbox.settle(uow, row, f"You chose: {label}")
            operators.tell(uow, person, row.chat_id, f"I pressed the button: {label}")

    return act


def _tapped(uow: UnitOfWork, update: Incoming) -> tuple[Outgoing, int]:
    """A client can send any data at all as a button's."""
    row_id, _, index = update.text.partition(":")
    row = uow.session.get(Outgoing, row_id)
    if not (row and row.chat_id == update.chat_id and index in map(str, range(len(row.choices)))):
        raise InvalidInput("That button is too old.")
    if row.outcome:
        raise InvalidInput(row.outcome)
    return row, int(index)


RECONCILER = Reconciler(
    "telegram updates",
    lambda uow: [_KEY] if address(uow.settings) else [],
    _step,
    [wake_on(SettingChanged, lambda event: _KEY if event.key.startswith("telegram.") else None)],
)
