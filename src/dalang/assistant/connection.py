"""`/connection/websocket`: the part of Centrifugo's JSON protocol that a user's page needs."""

import asyncio
import json
import math
import time
from contextlib import suppress

from fastapi import WebSocket, WebSocketDisconnect

from dalang.assistant.hub import HISTORY_SIZE, Channel, Hub, Json
from dalang.assistant.keys import channel_of, may_listen, realtime_secret
from dalang.assistant.settings import AssistantSettings
from dalang.base.accounts.api import UserRemoved, may_end_access, until_lapsed
from dalang.core.access import OWN_CREDENTIAL, allow
from dalang.core.app import App
from dalang.core.events import Event
from dalang.core.http import CurrentApp, frame_allowance
from dalang.core.routing import Router
from dalang.core.tables import new_id

router = Router(tags=["assistant"], root="/connection", origin="both")

PING_SECONDS, _CONNECT_SECONDS = 25, 10
MOST_CONNECTIONS = 32
_MOST_UNSENT, _LONGEST_FRAME = 2 * HISTORY_SIZE, 64 * 1024
# The client reconnects after a code below 3500.
_EXPIRED, _SLOW = (3005, "connection expired"), (3008, "slow")
_FLOODED = (3013, "too many requests")
_INVALID_TOKEN, _BAD_REQUEST = (3500, "invalid token"), (3501, "bad request")
_STALE, _TOO_MANY = (3502, "stale"), (3504, "connection limit")
_ELSEWHERE = (3508, "not available")


class _Close(Exception):
    """Its arguments are the close frame's code and reason."""


class _Refusal(Exception):
    """Its arguments are the error's code and message."""


class _Client:
    def __init__(self, app: App, socket: WebSocket) -> None:
        self._app, self._socket, self._id = app, socket, new_id()
        self._user = self._name = ""
        self._login, self._ends_at = "", math.inf
        #: Access may have ended since it was last checked, so nothing is sent until it is again.
        self._in_doubt = False
        self._channel: Channel | None = None
        self._unsent: asyncio.Queue[str] = asyncio.Queue()
        self._deadline = asyncio.timeout(_CONNECT_SECONDS)
        self._overdue = _STALE

    async def serve(self) -> None:
        helpers = [self._app.spawn(job()) for job in (self._write, self._ping, self._watch)]
        try:
            async with self._deadline:
                with self._app.events.listening(self._follow_account):
                    await self._read()
        except TimeoutError:
            raise _Close(*self._overdue) from None
        finally:
            if self._channel:
                del self._channel.listeners[self._id]
            for helper in helpers:
                helper.cancel()

    def _follow_account(self, event: Event) -> None:
        self._in_doubt |= may_end_access(event)
        # A host application may vouch for someone whom we do not know, so no check would fail.
        if isinstance(event, UserRemoved) and event.user_id == self._user:
            self._close_in(0, _INVALID_TOKEN)

    async def _may_listen(self) -> bool:
        return not self._user or await self._app.db.read(may_listen, self._user, self._login)

    async def _watch(self) -> None:
        await until_lapsed(self._app, self._may_listen)
        self._close_in(0, _INVALID_TOKEN)

    async def _read(self) -> None:
        may_send = frame_allowance(self._app)
        while (frame := await self._socket.receive())["type"] == "websocket.receive":
            text = frame.get("text")
            if text is None or len(text) > _LONGEST_FRAME:
                raise _Close(*_BAD_REQUEST)
            # Each command of a batch counts, and so does an empty frame.
            for line in [*filter(str.strip, text.split("\n"))] or ["{}"]:
                if not may_send():
                    raise _Close(*_FLOODED)
                if self._overdue == _SLOW:
                    raise _Close(*_SLOW)
                try:
                    await self._obey(json.loads(line))
                except (ValueError, RecursionError):
                    raise _Close(*_BAD_REQUEST) from None
                await asyncio.sleep(0)  # a long batch must not hold up other users

    async def _write(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # the reader notices the end
            while True:
                line = await self._unsent.get()
                self._in_doubt |= time.time() >= self._ends_at  # it may be the login's end
                while self._in_doubt:
                    self._in_doubt = False
                    if not await self._may_listen():
                        self._close_in(0, _INVALID_TOKEN)
                        return
                await self._socket.send_text(line)

    async def _ping(self) -> None:
        while True:
            await asyncio.sleep(PING_SECONDS)
            self._send("{}")

    def _send(self, line: str) -> None:
        if self._unsent.qsize() < _MOST_UNSENT and self._overdue != _SLOW:
            self._unsent.put_nowait(line)
        else:  # it will reconnect and recover
            self._close_in(0, _SLOW)

    def _close_in(self, seconds: float, why: tuple[int, str]) -> None:
        if self._overdue not in (_SLOW, _INVALID_TOKEN) and not self._deadline.expired():
            self._overdue = why
            self._deadline.reschedule(asyncio.get_running_loop().time() + seconds)

    def _push(self, publication: str) -> None:
        self._send(f'{{"push":{{"channel":{json.dumps(self._name)},"pub":{publication}}}}}')

    async def _obey(self, command: object) -> None:
        if command == {}:
            return  # the answer to a ping
        if not isinstance(command, dict) or not isinstance(number := command.pop("id", 0), int):
            raise _Close(*_BAD_REQUEST)
        try:
            match list(command.items()), self._channel:
                case [("connect", dict(request))], None:
                    await self._connect(number, request)
                case [(method, dict(request))], Channel() as channel:
                    reply = self._answer(channel, method, request)
                    self._send(json.dumps({"id": number, method: reply}))
                case _:
                    raise _Close(*_BAD_REQUEST)
        except _Refusal as refusal:
            error = dict(zip(("code", "message"), refusal.args, strict=True))
            self._send(json.dumps({"id": number, "error": error}))

    def _admit(self, token: object) -> Json:
        import jwt

        try:
            secret = realtime_secret(self._app)
            claims = jwt.decode(str(token), secret, ["HS256"], options={"require": ["sub", "exp"]})
        except jwt.ExpiredSignatureError:
            raise _Refusal(109, "token expired") from None
        except jwt.PyJWTError:
            raise _Close(*_INVALID_TOKEN) from None
        if not claims["sub"] or self._user not in ("", claims["sub"]):
            raise _Close(*_INVALID_TOKEN)
        self._user, ttl = claims["sub"], max(1, int(int(claims["exp"]) - time.time()))
        self._login, self._in_doubt = str(claims.get("sid") or ""), True
        self._ends_at = int(claims["exp"])
        self._close_in(ttl + PING_SECONDS, _EXPIRED)
        return {"client": self._id, "expires": True, "ttl": ttl}

    async def _connect(self, number: int, request: Json) -> None:
        reply = self._admit(request.get("token")) | {"ping": PING_SECONDS, "pong": True}
        if not await self._may_listen():
            raise _Close(*_INVALID_TOKEN)
        channel = self._app.resource(Hub).channel(self._user)
        if len(channel.listeners) >= MOST_CONNECTIONS:
            raise _Close(*_TOO_MANY)
        self._name = channel_of(self._app, self._user)
        position: Json = {"recoverable": True, "epoch": channel.epoch, "offset": channel.offset}
        after_restart: list[str] = []
        subs = request.get("subs")
        wishes: Json = subs if isinstance(subs, dict) else {}
        match wishes.get(self._name, {}):
            case dict(wish) if wish.get("recover"):
                epoch, offset = str(wish.get("epoch")), _count(wish.get("offset"))
                position |= {
                    "was_recovering": True,
                    "recovered": channel.can_recover(epoch, offset),
                }
                if position["recovered"]:
                    missed = list(map(json.loads, channel.since(offset)))
                    position |= {"offset": offset, "publications": missed}
                elif epoch != channel.epoch:
                    # Not all can be recovered, but it must hear that its turn has ended.
                    after_restart = list(channel.history)
                    position["offset"] -= len(after_restart)
        self._send(json.dumps({"id": number, "connect": reply | {"subs": {self._name: position}}}))
        for publication in after_restart:
            self._push(publication)
        self._channel, channel.listeners[self._id] = channel, self._push

    def _answer(self, channel: Channel, method: str, request: Json) -> Json:
        match method:
            case "refresh":
                return self._admit(request.get("token"))
            case "unsubscribe":
                return {}
            case _ if request.get("channel") != self._name:
                pass
            case "subscribe":
                raise _Refusal(105, "already subscribed")
            case "history":
                return _history(channel, request)
            case "presence":
                present = {each: {"user": self._user, "client": each} for each in channel.listeners}
                return {"presence": present}
            case "presence_stats":
                return {"num_clients": len(channel.listeners), "num_users": 1}
        raise _Refusal(103, "permission denied")


def _count(value: object) -> int:
    """The protocol leaves a zero out."""
    return value if isinstance(value, int) else 0


def _history(channel: Channel, request: Json) -> Json:
    found = [json.loads(publication) for publication in channel.history]
    direction = -1 if request.get("reverse") else 1
    if isinstance(since := request.get("since"), dict):
        if since.get("epoch") not in (None, "", channel.epoch):
            raise _Refusal(112, "unrecoverable position")
        start = _count(since.get("offset"))
        found = [each for each in found if (each["offset"] - start) * direction > 0]
    limit = _count(request.get("limit"))
    publications = found[::direction][: None if limit < 0 else limit]
    return {"publications": publications, "epoch": channel.epoch, "offset": channel.offset}


@router.websocket("/websocket")
@allow(OWN_CREDENTIAL)
async def connect(socket: WebSocket, app: CurrentApp) -> None:
    """Its credential is the token in the first command."""
    await socket.accept()
    try:
        if app.settings.of(AssistantSettings).centrifugo_url:
            raise _Close(*_ELSEWHERE)
        await _Client(app, socket).serve()
    except _Close as close:
        with suppress(WebSocketDisconnect, RuntimeError):
            await socket.close(*close.args)
