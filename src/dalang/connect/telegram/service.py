"""Setting the bot up. Its users can answer any question, so only an admin's login may."""

import re

import sqlalchemy as sa

from dalang.connect.telegram import connection
from dalang.connect.telegram.models import Chat, Outgoing, SendState
from dalang.connect.telegram.operators import check_agent_token
from dalang.connect.telegram.schemas import (
    TelegramChange,
    TelegramChat,
    TelegramOut,
    TelegramStranger,
    TelegramTested,
    TelegramUndelivered,
)
from dalang.connect.telegram.settings import TelegramSettings
from dalang.connect.telegram.wire import Refused
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, InvalidInput
from dalang.core.settings import Change, SettingChanged
from dalang.core.unit_of_work import UnitOfWork

_BOT_TOKEN = re.compile(r"\d{5,}:[\w-]{30,}", re.ASCII)


async def show(app: App) -> TelegramOut:
    return await app.db.read(_view, app.resource(connection.Connection))


def _view(uow: UnitOfWork, live: connection.Connection) -> TelegramOut:
    settings = uow.settings.of(TelegramSettings)
    bot, agent = (
        uow.settings.origin(TelegramSettings, key) if getattr(settings, key) else None
        for key in ("bot_token", "agent_token")
    )
    warning = None
    if agent:
        try:
            check_agent_token(uow, settings.agent_token)
        except InvalidInput as error:
            warning = error.message
    lost = sa.select(Outgoing).where(Outgoing.state.in_([SendState.FAILED, SendState.UNCERTAIN]))
    stranger_id, stranger_name = live.stranger or (None, "")
    return TelegramOut(
        bot_token=bot,
        agent_token=agent,
        allowed_user_ids=settings.allowed_user_ids,
        chat_id=settings.chat_id,
        bot_name=live.bot_name if bot else None,
        problem=live.problem if bot else None,
        warning=warning,
        stranger=TelegramStranger(id=stranger_id, name=stranger_name)
        if stranger_id and stranger_id not in settings.allowed_user_ids
        else None,
        chats=[
            TelegramChat(
                id=chat.id,
                run_id=chat.run_id,
                status=chat.run.status if chat.run else None,
                memory=chat.memory,
                summary=chat.summary,
            )
            for chat in uow.session.scalars(sa.select(Chat))
        ],
        undelivered=[
            TelegramUndelivered.model_validate(row)
            for row in uow.session.scalars(lost.order_by(Outgoing.created_at.desc()).limit(10))
        ],
    )


async def change(app: App, actor: Actor, wanted: TelegramChange) -> TelegramOut:
    if wanted.bot_token and not _BOT_TOKEN.fullmatch(wanted.bot_token):
        raise InvalidInput("A bot's token looks like 123456789:AAH4…. Copy it from @BotFather.")
    if wanted.agent_token:
        await app.db.read(check_agent_token, wanted.agent_token)
    given = wanted.model_dump(exclude_none=True)
    app.settings.store_all(
        [Change(TelegramSettings, key, None if new == "" else new) for key, new in given.items()]
    )
    for key in given:
        await app.db.write(UnitOfWork.record, SettingChanged(key=f"telegram.{key}"), actor)
    return await show(app)


async def test(app: App) -> TelegramTested:
    """With a client of its own, so that polling goes on undisturbed."""
    if (to := connection.address(app.settings)) is None:
        raise Conflict("There is no bot token yet. Set one with `dalang telegram set --bot-token`.")
    settings, client = app.settings.of(TelegramSettings), await connection.connect(to)
    chats = [settings.chat_id] if settings.chat_id else settings.allowed_user_ids
    try:
        name = await client.name()
        for chat_id in chats:
            try:
                await client.send(
                    chat_id, "Dalang reaches this chat. Its questions will come here."
                )
            except Refused as refusal:
                remedy = f"Someone in chat {chat_id} must write to @{name} first."
                raise Refused(f"{refusal.message}. {remedy}") from None
    finally:
        await client.close()
    return TelegramTested(bot_name=name, sent_to=chats)
