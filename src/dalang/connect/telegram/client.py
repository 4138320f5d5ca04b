"""The six calls of the Bot API that Dalang makes."""

import json
import re
from collections.abc import Sequence
from typing import TypeVar

import httpx2
from pydantic import BaseModel, Field, JsonValue, TypeAdapter, ValidationError

from dalang.connect.telegram.wire import (
    Button,
    Incoming,
    MaybeSent,
    Refused,
    TelegramError,
    TryLater,
)

T = TypeVar("T")
SECONDS = 10
_TOKEN = re.compile(r"\d+:[\w-]+", re.ASCII)
_NO_PREVIEW = {"is_disabled": True}  # fetching one would leak its address


class _Sender(BaseModel):
    """A user or a chat."""

    id: int
    first_name: str = ""
    last_name: str = ""
    username: str = ""

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


class _Message(BaseModel):
    message_id: int
    chat: _Sender
    user: _Sender | None = Field(None, alias="from")
    text: str = ""
    reply_to_message: "_Message | None" = None


class _Tap(BaseModel):
    id: str
    user: _Sender = Field(alias="from")
    message: _Message | None = None
    data: str = ""


class _Update(BaseModel):
    update_id: int
    message: _Message | None = None
    callback_query: _Tap | None = None


class _Reply(BaseModel):
    ok: bool
    result: JsonValue = None
    description: str = ""
    parameters: dict[str, int] = {}


class Client:
    def __init__(self, token: str, api_url: str) -> None:
        if not _TOKEN.fullmatch(token):
            raise Refused("That is not a bot's token. Copy it again from @BotFather.")
        self._token, self._url = token, f"{api_url.rstrip('/')}/bot{token}"
        # On a kept connection that has died, nobody could tell whether a message was sent.
        self._http = httpx2.AsyncClient(limits=httpx2.Limits(max_keepalive_connections=0))

    async def close(self) -> None:
        await self._http.aclose()

    async def name(self) -> str:
        return (await self._call("getMe", _Sender)).username

    async def updates(self, offset: int, seconds: int) -> list[Incoming]:
        kinds = ["message", "callback_query"]
        found = await self._call(
            "getUpdates", list[_Update], offset=offset, timeout=seconds, allowed_updates=kinds
        )
        return [_incoming(update) for update in found]

    async def send(self, chat_id: int, text: str, buttons: Sequence[Button] = ()) -> int:
        rows = [[{"text": button.label, "callback_data": button.data}] for button in buttons]
        sent = await self._call(
            "sendMessage",
            _Message,
            chat_id=chat_id,
            text=text,
            reply_markup={"inline_keyboard": rows} if rows else None,
            link_preview_options=_NO_PREVIEW,
        )
        return sent.message_id

    async def rewrite(self, chat_id: int, message_id: int, text: str) -> None:
        """Its buttons go."""
        await self._call(
            "editMessageText",
            object,
            chat_id=chat_id,
            message_id=message_id,
            text=text,
            link_preview_options=_NO_PREVIEW,
        )

    async def answer_tap(self, tap_id: str, text: str) -> None:
        await self._call("answerCallbackQuery", object, callback_query_id=tap_id, text=text)

    async def show_typing(self, chat_id: int) -> None:
        await self._call("sendChatAction", object, chat_id=chat_id, action="typing")

    async def _call(self, method: str, result: type[T], timeout: int = 0, **fields: object) -> T:
        """Errors have no cause attached, since that can quote the address, token and all."""
        form = {
            name: value if isinstance(value, str) else json.dumps(value)
            for name, value in (fields | {"timeout": timeout or None}).items()
            if value is not None
        }
        try:
            got = await self._http.post(
                f"{self._url}/{method}", data=form, timeout=timeout + SECONDS
            )
            if (reply := _Reply.model_validate_json(got.content)).ok:
                return TypeAdapter(result).validate_python(reply.result)
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            raise TryLater(f"Telegram cannot be reached: {self._said(error)}", None) from None
        except httpx2.HTTPError as error:
            raise MaybeSent(f"Telegram did not answer: {self._said(error)}") from None
        except (ValidationError, httpx2.InvalidURL):
            raise MaybeSent("The answer was not the Bot API's. Check telegram.api_url.") from None
        raise self._refusal(got.status_code, reply)

    def _said(self, cause: object) -> str:
        return (str(cause) or type(cause).__name__).replace(self._token, "[secret]")[:300]

    def _refusal(self, status: int, reply: _Reply) -> TelegramError:
        if seconds := reply.parameters.get("retry_after"):
            return TryLater(f"Telegram asks for a pause of {seconds} s.", seconds)
        if status == 401:
            return Refused("Telegram does not accept the bot's token. Get it from @BotFather.")
        if status == 409:
            return Refused("Another program, or a webhook, takes this bot's updates. End that.")
        if status >= 500:
            return MaybeSent(f"Telegram did not answer: {self._said(reply.description)}")
        return Refused(f"Telegram refused: {self._said(reply.description)}")


def _incoming(update: _Update) -> Incoming:
    if (tap := update.callback_query) and tap.message:
        user, chat = tap.user, tap.message.chat
        return Incoming(update.update_id, user.id, user.name, chat.id, tap.data, tap.id)
    if (message := update.message) and message.user:
        user, quoted = message.user, message.reply_to_message
        return Incoming(
            *(update.update_id, user.id, user.name, message.chat.id, message.text),
            replies_to=quoted.message_id if quoted else None,
        )
    return Incoming(update.update_id)
