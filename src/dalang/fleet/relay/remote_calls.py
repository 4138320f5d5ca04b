"""Carries out another machine's call on this server's own API, with no socket in between."""

import asyncio
import json
from urllib.parse import urlencode

from starlette.requests import HTTPConnection
from starlette.types import Message, Scope

from dalang.base.accounts.api import note_refusal
from dalang.core.app import App
from dalang.core.errors import DalangError, Forbidden
from dalang.core.http import IN_PROCESS_ACTOR, OwnApi
from dalang.fleet.relay import allowlist, grants, server_logs
from dalang.fleet.relay.channel import Call, Channel, Finished, error_of
from dalang.fleet.relay.events import RelayViewed
from dalang.fleet.relay.models import RelayGrant

#: As the terminal's own route has them: a refusal is 4000 plus its HTTP status.
CLOSED, REFUSED = 1000, 4000


async def serve(app: App, grant: RelayGrant, call: Call, channel: Channel) -> None:
    if call.method == "LOG" and grant.logs:
        return await server_logs.ship(app, call, channel)
    actor, is_socket = grants.actor_of(grant), call.method == "WS"
    scope: Scope = {
        "type": "websocket" if is_socket else "http",
        "path": f"/api{call.path}",
        "query_string": urlencode(call.query).encode(),
        "headers": [(b"host", b"localhost"), (b"content-type", b"application/json")],
        "client": (f"machine {grant.machine}", 0),
        IN_PROCESS_ACTOR: actor,
    } | ({} if is_socket else {"method": call.method})
    try:
        allowed = allowlist.admit(call)
    except Forbidden as refusal:
        note_refusal(app, HTTPConnection(scope), refusal, actor)
        raise
    if allowed.shows_output:
        viewed = RelayViewed(request=scope["path"])
        app.write_behind(lambda uow: uow.record(viewed, actor))
    return await (
        _socket(app, scope, channel) if is_socket else _request(app, scope, call, channel)
    )


async def _request(app: App, scope: Scope, call: Call, channel: Channel) -> None:
    unread = [b"" if call.body is None else json.dumps(call.body).encode()]
    sent: list[Message] = []

    async def receive() -> Message:
        return {"type": "http.request", "body": unread.pop()} if unread else await asyncio.Future()

    async def send(message: Message) -> None:
        sent.append(message)

    await app.resource(OwnApi).call(scope, receive, send)
    status, body = sent[0]["status"], b"".join(part.get("body", b"") for part in sent)
    if status >= 400:
        error = json.loads(body)["error"]
        raise error_of(status, error["code"], error["message"])
    await channel.send(body)


async def _socket(app: App, scope: Scope, channel: Channel) -> None:
    opening: list[Message] = [{"type": "websocket.connect"}]

    async def receive() -> Message:
        if opening:
            return opening.pop()
        try:
            frame = await channel.receive()
        except DalangError:
            return {"type": "websocket.disconnect", "code": CLOSED}
        return {"type": "websocket.receive", "text" if isinstance(frame, str) else "bytes": frame}

    async def send(message: Message) -> None:
        if message["type"] == "websocket.send":
            try:
                await channel.send(message.get("text") or message.get("bytes") or b"")
            except DalangError as error:
                await channel.end(error)
                raise ConnectionError from None  # which is how a route hears that its caller left
        elif message["type"] == "websocket.close":
            code, reason = message["code"], str(message.get("reason", ""))
            status = Finished.status if code == CLOSED else code - REFUSED
            await channel.end(error_of(status, "terminal_closed", reason))

    await app.resource(OwnApi).call(scope, receive, send)
