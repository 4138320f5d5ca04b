"""What stays open ends with its credential, or a revoked token could go on typing and reading."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from starlette.types import Send

from dalang.base.accounts.expiry import until_lapsed
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Unauthenticated
from dalang.core.races import cut_short

T = TypeVar("T")
_LAPSED = 4401


@dataclass(frozen=True)
class Admission:
    """Who was let in, and how to ask again."""

    app: App
    actor: Actor
    authenticate: Callable[[], Awaitable[Actor | None]]

    async def serve_socket(self, serve: Awaitable[None], send: Send) -> None:
        serving = asyncio.ensure_future(serve)
        lapsed = await cut_short(serving, by=self._lapse())
        if not serving.cancelled():
            serving.result()
        if lapsed:
            with suppress(RuntimeError, OSError):  # it may have closed meanwhile
                await send({"type": "websocket.close", "code": _LAPSED, "reason": "Signed out."})

    async def hold_request(self, work: Awaitable[T]) -> T:
        working = asyncio.ensure_future(work)
        if not await cut_short(working, by=self._lapse()):
            result = working.result()
            if await self._holds():  # the event that ended the wait may have ended the access too
                return result
        raise Unauthenticated("That token or login ended while this request waited.")

    def _lapse(self) -> asyncio.Task[None]:
        expires_at = self.actor.credential.expires_at if self.actor.credential else None
        return asyncio.create_task(until_lapsed(self.app, self._holds, expires_at))

    async def _holds(self) -> bool:
        return await self.authenticate() == self.actor
