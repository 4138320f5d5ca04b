"""A socket ends with its credential, or a revoked token could go on typing."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from starlette.types import Send

from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import DalangError
from dalang.core.racing import cut_short
from dalang.core.reconcile import SAFETY_PASS_SECONDS
from dalang.core.settings import SettingChanged
from dalang.features.accounts.events import AccessChanged

_LAPSED = 4401
Authenticate = Callable[[], Awaitable[Actor | None]]


async def serve_while_authentic(
    app: App, actor: Actor, authenticate: Authenticate, serve: Awaitable[None], send: Send
) -> None:
    """A check that fails closes the socket too."""
    serving = asyncio.ensure_future(serve)
    watching = asyncio.create_task(_until_lapsed(app, actor, authenticate))
    lapsed = await cut_short(serving, by=watching)
    if not serving.cancelled():
        serving.result()
    if lapsed:
        with suppress(RuntimeError, OSError):  # it may have closed meanwhile
            await send({"type": "websocket.close", "code": _LAPSED, "reason": "Signed out."})


async def _until_lapsed(app: App, actor: Actor, authenticate: Authenticate) -> None:
    async def lapsed() -> bool | None:
        try:
            return await authenticate() != actor or None
        except DalangError:
            return True

    expires_at = actor.credential.expires_at if actor.credential else None
    while True:
        # No event tells of a config.toml that was edited by hand.
        seconds: float = SAFETY_PASS_SECONDS
        if expires_at:
            seconds = min(seconds, max(1, (expires_at - app.clock()).total_seconds()))
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await app.events.until(
                    lapsed, lambda event: isinstance(event, AccessChanged | SettingChanged)
                )
                return
