"""The Bot API, through aiogram. That is slow to import, so only `connect` loads this module."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import aiohttp
from aiogram import Bot, exceptions, types
from aiogram.client.session.aiohttp import AiohttpSession
from aiogram.client.telegram import TelegramAPIServer
from aiogram.utils.token import TokenValidationError

from dalang.connect.telegram.wire import (
    Button,
    Incoming,
    MaybeSent,
    Refused,
    TelegramError,
    TryLater,
)

SECONDS = 10
_NO_PREVIEW = types.LinkPreviewOptions(is_disabled=True)  # fetching one would leak its address


class Client:
    def __init__(self, token: str, api_url: str) -> None:
        session = AiohttpSession(api=TelegramAPIServer.from_base(api_url), timeout=SECONDS)
        try:
            self._bot, self._token = Bot(token, session), token
        except TokenValidationError:
            raise Refused("That is not a bot's token. Copy it again from @BotFather.") from None

    async def close(self) -> None:
        await self._bot.session.close()

    async def name(self) -> str:
        with self._translated():
            return (await self._bot.get_me()).username or ""

    async def updates(self, offset: int, seconds: int) -> list[Incoming]:
        with self._translated():
            found = await self._bot.get_updates(
                offset=offset,
                timeout=seconds,
                allowed_updates=["message", "callback_query"],
                request_timeout=seconds + SECONDS,
            )
        return [_incoming(update) for update in found]

    async def send(self, chat_id: int, text: str, buttons: Sequence[Button] = ()) -> int:
        rows = [[types.InlineKeyboardButton(text=b.label, callback_data=b.data)] for b in buttons]
        markup = types.InlineKeyboardMarkup(inline_keyboard=rows) if rows else None
        with self._translated():
            sent = await self._bot.send_message(
                chat_id, text, reply_markup=markup, link_preview_options=_NO_PREVIEW
            )
        return sent.message_id

    async def rewrite(self, chat_id: int, message_id: int, text: str) -> None:
        """Its buttons go."""
        with self._translated():
            await self._bot.edit_message_text(
                text, chat_id=chat_id, message_id=message_id, link_preview_options=_NO_PREVIEW
            )

    async def answer_tap(self, tap_id: str, text: str) -> None:
        with self._translated():
            await self._bot.answer_callback_query(tap_id, text)

    async def show_typing(self, chat_id: int) -> None:
        with self._translated():
            await self._bot.send_chat_action(chat_id, "typing")

    @contextmanager
    def _translated(self) -> Iterator[None]:
        """With no cause attached: the library's errors can quote the address, token and all."""
        try:
            yield
        except exceptions.AiogramError as error:
            raise self._ours(error) from None

    def _ours(self, error: exceptions.AiogramError) -> TelegramError:
        if isinstance(error, exceptions.TelegramRetryAfter):
            return TryLater(
                f"Telegram asks for a pause of {error.retry_after} s.", error.retry_after
            )
        if isinstance(error, exceptions.TelegramUnauthorizedError):
            return Refused("Telegram does not accept the bot's token. Get it from @BotFather.")
        if isinstance(error, exceptions.TelegramConflictError):
            return Refused("Another program, or a webhook, takes this bot's updates. End that.")
        if not isinstance(error, exceptions.TelegramAPIError):
            return MaybeSent("The answer was not the Bot API's. Check telegram.api_url.")
        said = error.message.replace(self._token, "[secret]")[:300]
        if isinstance(error.__cause__, aiohttp.ClientConnectorError):
            return TryLater(f"Telegram cannot be reached: {said}", None)
        if isinstance(error, exceptions.TelegramNetworkError | exceptions.TelegramServerError):
            return MaybeSent(f"Telegram did not answer: {said}")
        return Refused(f"Telegram refused: {said}")


def _incoming(update: types.Update) -> Incoming:
    if (tap := update.callback_query) and tap.message:
        user, chat = tap.from_user, tap.message.chat
        return Incoming(update.update_id, user.id, user.full_name, chat.id, tap.data or "", tap.id)
    if (message := update.message) and message.from_user:
        user, quoted = message.from_user, message.reply_to_message
        return Incoming(
            *(update.update_id, user.id, user.full_name, message.chat.id, message.text or ""),
            replies_to=quoted.message_id if quoted else None,
        )
    return Incoming(update.update_id)
