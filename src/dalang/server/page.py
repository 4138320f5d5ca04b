"""The built UI. Any path that is not a file or the API is one of the page's own routes."""

from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from dalang.core.app import App
from dalang.core.routing import ROUTERS
from dalang.server.guard import CONTENT_POLICY

STATIC = Path(__file__).parent.parent / "static"
_NOT_BUILT = "This copy of Dalang has no built page. Start it with scripts/start, which builds it."
_SHARED_FOLDERS = ("assets/", "icons/")


class _Pages(StaticFiles):
    def __init__(self, app: App, *, control_room: bool) -> None:
        super().__init__(directory=STATIC, check_dir=False)
        self._app, self._control_room = app, control_room

    async def check_config(self) -> None:
        """The folder may be built while the server runs."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await self._find(path, scope)
        hashed = path.startswith("assets/")
        response.headers["Cache-Control"] = "max-age=31536000, immutable" if hashed else "no-cache"
        return response

    async def _find(self, path: str, scope: Scope) -> Response:
        pages = {r.page: r.origin for r in self._app.plugins.get(ROUTERS) if r.page}
        for public, origin in pages.items():
            is_named = f"/{path}/".startswith(f"{public.path}/")
            if self._control_room and origin == "public" and (is_named or path == public.file):
                raise HTTPException(404)
            if is_named:
                response = await self._entry(public.file, scope)
                response.headers["Content-Security-Policy"] = f"{CONTENT_POLICY}; {public.policy}"
                return response
        if not self._control_room and not path.startswith(_SHARED_FOLDERS):
            if path == "." and pages:
                return RedirectResponse(next(iter(pages)).path)
            raise HTTPException(404)
        try:
            return await super().get_response(path, scope)
        except HTTPException as error:
            if error.status_code != 404 or path.startswith(_SHARED_FOLDERS):
                raise
            return await self._entry("index.html", scope)

    async def _entry(self, file: str, scope: Scope) -> Response:
        if not (STATIC / file).is_file():
            return PlainTextResponse(_NOT_BUILT, 503)
        return await super().get_response(file, scope)


def page(app: App, not_found: ASGIApp) -> ASGIApp:
    return _beside_the_api(_Pages(app, control_room=True), not_found)


def public_pages(app: App, not_found: ASGIApp) -> ASGIApp:
    return _beside_the_api(_Pages(app, control_room=False), not_found)


def _beside_the_api(pages: _Pages, not_found: ASGIApp) -> ASGIApp:
    files = GZipMiddleware(pages, compresslevel=6)

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        is_page = scope["type"] == "http" and not scope["path"].startswith(("/api/", "/v1/"))
        await (files if is_page else not_found)(scope, receive, send)

    return serve
