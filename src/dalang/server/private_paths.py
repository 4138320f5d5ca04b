"""Each browser calls the API under a random path of its own, `/~<key>/api`.

A cookie goes to every port of its host, a preview's included, but only under its path. The page
keeps the key in storage that no other port can read, so no other server is ever sent the session.
"""

import re

from starlette.types import ASGIApp, Receive, Scope, Send

from dalang.core.http import COOKIE_PATH

_PRIVATE = re.compile(r"/~[0-9a-f]{32}(?=/api/)")


class PrivatePaths:
    def __init__(self, app: ASGIApp) -> None:
        self._inner = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if found := _PRIVATE.match(scope.get("path", "")):
            scope = {**scope, "path": scope["path"][found.end() :], COOKIE_PATH: f"{found[0]}/api"}
            scope["raw_path"] = scope["raw_path"].removeprefix(found[0].encode())
        await self._inner(scope, receive, send)
