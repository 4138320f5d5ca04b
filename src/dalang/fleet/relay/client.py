"""Asking another machine. What it sends back is checked, like anything from outside."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache
from typing import Any, TypeVar

from fastapi import WebSocket, WebSocketDisconnect
from pydantic import BaseModel, TypeAdapter, ValidationError

from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, DalangError
from dalang.core.races import both_ways
from dalang.core.tables import new_id
from dalang.fleet.machines.api import connection, require_known, require_member
from dalang.fleet.relay.channel import Call, Channel, NobodyListens
from dalang.fleet.relay.presence import Reports

T = TypeVar("T")
_PATIENCE_SECONDS = 90


@asynccontextmanager
async def dial(app: App, machine: str, call: Call) -> AsyncIterator[Channel]:
    async with Channel(connection(app), machine, new_id()) as channel:
        await channel.call(call)
        yield channel


async def fetch(
    app: App, machine: str, call: Call, reply: type[T], seconds: float = _PATIENCE_SECONDS
) -> T:
    """It is sent once. After a failure, the other machine may or may not have done it."""
    try:
        async with asyncio.timeout(seconds), dial(app, machine, call) as channel:
            content = await channel.receive()
        found: T = _adapter(reply).validate_json(content, by_name=True)  # type: ignore[arg-type]
    except TimeoutError:
        raise NobodyListens(f"{machine} has not answered in {seconds:g} s.") from None
    except ValidationError:
        raise Conflict(
            f"{machine} gave a reply that this version cannot read. Update both machines.",
            code="bad_reply",
        ) from None
    return found


@cache
def _adapter(reply: type) -> TypeAdapter[Any]:
    return TypeAdapter(reply)


@asynccontextmanager
async def reaching(app: App, actor: Actor, machine: str) -> AsyncIterator[None]:
    """A grant is to this machine's admins: no token passes it on."""
    actor.require_admin()
    me = (await app.db.read(require_member)).name
    if machine == me:
        raise Conflict(f"{machine} is this machine, which needs no relay.")
    try:
        yield
    except NobodyListens:
        if (heard := app.resource(Reports).get(machine)) and me not in heard.report.grants:
            raise Conflict(
                f"{machine} has granted this machine nothing. On {machine}, run: "
                f"dalang relay grant {me}",
                code="not_granted",
            ) from None
        await app.db.read(require_known, machine)
        raise


async def get(
    app: App, actor: Actor, machine: str, path: str, reply: type[T], **query: object
) -> T:
    given = {name: str(value) for name, value in query.items() if value is not None}
    async with reaching(app, actor, machine):
        return await fetch(app, machine, Call(method="GET", path=path, query=given), reply)


async def post(
    app: App, actor: Actor, machine: str, path: str, reply: type[T], body: BaseModel | None = None
) -> T:
    given = body.model_dump(mode="json", exclude_unset=True) if body else None
    async with reaching(app, actor, machine):
        return await fetch(app, machine, Call(method="POST", path=path, body=given), reply)


async def carry(socket: WebSocket, channel: Channel) -> None:
    """Joins a socket here to one there. Raises why either ended."""

    async def outward() -> None:
        while (message := await socket.receive())["type"] == "websocket.receive":
            with suppress(DalangError):  # `inward` says why, after the last of the output
                await channel.send(message.get("text") or message.get("bytes") or b"")
        raise WebSocketDisconnect

    async def inward() -> None:
        while True:
            frame = await channel.receive()
            await (socket.send_text(frame) if isinstance(frame, str) else socket.send_bytes(frame))

    await both_ways(outward(), inward())
