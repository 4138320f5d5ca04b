"""What a feature's routes are made of. The server has authenticated the caller already."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from datetime import timedelta
from typing import Annotated, TypeVar, cast

from fastapi import Depends, Query, Request, Response, WebSocket, WebSocketDisconnect
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.types import ASGIApp

from dalang.core.access import Access
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Unavailable
from dalang.core.plugins import Point
from dalang.core.server_settings import PublicSettings, ServerSettings
from dalang.core.throttle import Throttle
from dalang.core.unit_of_work import Page, Paging

T = TypeVar("T")
LARGEST_PAGE = 1000
#: That a client may send to a socket other than a terminal's.
FRAMES_PER_MINUTE = 120
_FLOODED = 4429, f"This socket takes {FRAMES_PER_MINUTE} frames a minute, and needs none."


#: Each is offered a bearer token or session cookie, and returns whose it is if it knows.
AUTHENTICATORS: Point[Callable[[App, str], Awaitable[Actor | None]]] = Point("authenticators")
#: Asked about an agent token's call once its route has admitted it. Raising refuses the call.
REQUEST_GATES: Point[Callable[[App, Request, Access], Awaitable[None]]] = Point("request gates")
#: The key of an ASGI scope under which `OwnApi`'s caller says who acts. No request can set it.
IN_PROCESS_ACTOR = "dalang.actor"
#: Likewise for the private path under which a browser calls, and to which its cookie is limited.
COOKIE_PATH = "dalang.cookie_path"
#: Likewise for a function that awaits work, and raises if the caller's credential ends first.
WHILE_ADMITTED = "dalang.while_admitted"


class OwnApi:
    """The whole control API, guard included, for a feature that acts on another's behalf."""

    #: Set by the server before it starts.
    call: ASGIApp

    def __init__(self, _app: App) -> None:
        pass


def on_public_origin(connection: HTTPConnection) -> bool:
    return bool(connection.app.state.is_public)


def bearer(connection: HTTPConnection) -> str | None:
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def address_of(connection: HTTPConnection) -> str:
    return connection.client.host[:100] if connection.client else "socket"


def session_cookie(app: App, connection: HTTPConnection) -> str:
    """Cookies ignore ports, so each home and each origin on one machine needs its own name."""
    return f"dalang_{app.home.fingerprint}{'_public' if on_public_origin(connection) else ''}"


def public_base_url(app: App) -> str:
    """Where end users and their machines reach the public routes."""
    named, proxy = app.settings.of(PublicSettings).url, app.settings.of(ServerSettings).public_url
    return (named or app.public_url or proxy or app.url).rstrip("/")


# These are async because FastAPI sends a plain function to a thread.
async def _app(connection: HTTPConnection) -> App:
    return cast(App, connection.app.state.app)


async def pass_gates(request: Request) -> None:
    """A dependency of every route."""
    if (actor := getattr(request.state, "actor", None)) and actor.kind == "token":
        for gate in (app := await _app(request)).plugins.get(REQUEST_GATES):
            await gate(app, request, request.state.route.access)


async def _actor(connection: HTTPConnection) -> Actor | None:
    return cast(Actor | None, connection.state.actor)


async def _paging(
    limit: Annotated[int, Query(ge=1, le=LARGEST_PAGE)] = Paging.limit,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> Paging:
    return Paging(limit, offset)


CurrentApp = Annotated[App, Depends(_app)]
CurrentActor = Annotated[Actor, Depends(_actor)]
PossibleActor = Annotated[Actor | None, Depends(_actor)]
CurrentPaging = Annotated[Paging, Depends(_paging)]


def listed(response: Response, page: Page[T]) -> list[T]:
    response.headers["X-Total-Count"] = str(page.total)
    return page.items


async def while_connected(request: Request, work: Awaitable[T]) -> T:
    """Hold a request open for `work`, giving up if the caller leaves or the server stops.

    Raises `ClientDisconnect` or `Unavailable`, and `Unauthenticated` once the caller's access has
    ended. The request's body must have been read.
    """

    async def hung_up() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    if while_admitted := request.scope.get(WHILE_ADMITTED):
        work = while_admitted(work)
    result = asyncio.ensure_future(work)
    left = asyncio.create_task(hung_up())
    stopping = asyncio.create_task((await _app(request)).stopping.wait())
    try:
        done, _ = await asyncio.wait([result, left, stopping], return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in (result, left, stopping):
            task.cancel()
    if result in done:
        return result.result()
    if left in done:
        raise ClientDisconnect
    raise Unavailable("The server is stopping. Try again once it is back.")


def frame_allowance(app: App) -> Callable[[], bool]:
    """For one socket: each call counts a frame, and says whether it is within the limit."""
    frames = Throttle(app.clock, timedelta(minutes=1))
    return lambda: frames.admits("", FRAMES_PER_MINUTE)


async def send_while_connected(socket: WebSocket, texts: AsyncGenerator[str, None]) -> None:
    """Accept a socket that only listens, and send it each text until its caller leaves."""

    async def forward() -> None:
        async with aclosing(texts):
            with suppress(WebSocketDisconnect):
                async for text in texts:
                    await socket.send_text(text)

    await socket.accept()
    app = await _app(socket)
    forwarding, may_send = app.spawn(forward()), frame_allowance(app)
    try:
        while (await socket.receive())["type"] != "websocket.disconnect":
            if not may_send():
                forwarding.cancel()
                with suppress(WebSocketDisconnect, RuntimeError):  # it may have left meanwhile
                    await socket.close(*_FLOODED)
                return
    finally:
        forwarding.cancel()
