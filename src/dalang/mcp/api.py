"""The Dalang server, as the MCP server calls it: always with its own caller's token."""

import asyncio
from collections.abc import Callable
from typing import Any

from dalang.core.errors import DalangError, Unauthenticated
from dalang.mcp.arguments import Json, Request
from dalang.mcp.catalog import Catalog

#: A token, a method, a path, a query and a body, to the reply. It blocks.
Send = Callable[[str, str, str, Json, Any], Any]


class Api:
    def __init__(self, send: Send) -> None:
        self._send = send
        self._catalog: Catalog | None = None

    async def call(self, token: str, method: str, request: Request) -> Any:
        try:
            return await asyncio.to_thread(self._send, token, method, *request)
        except DalangError as error:
            if error.code != Unauthenticated.code:
                raise
        raise await self._why_refused(token)

    async def get(self, token: str, path: str) -> Any:
        return await self.call(token, "GET", Request(path, {}, None))

    async def _why_refused(self, token: str) -> DalangError:
        """Dalang answers for its health to anyone, so only another server refuses that too."""
        try:
            await asyncio.to_thread(self._send, token, "GET", "/api/health", {}, None)
        except DalangError:
            message = "Something other than Dalang answers at that address. Check DALANG_URL."
            return DalangError(message, code="not_dalang")
        return Unauthenticated(
            "Dalang is there, and does not take this token: it is mistyped, expired, revoked or "
            "switched off. `dalang mcp install` or `dalang token add` makes a new one."
        )

    async def catalog(self, token: str, *, afresh: bool = False) -> Catalog:
        if afresh or self._catalog is None:
            self._catalog = Catalog(await self.get(token, "/api/openapi.json"))
        return self._catalog
