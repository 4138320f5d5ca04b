"""The built UI. Any path that is not a file or the API is one of the page's own routes."""

from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import PlainTextResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

STATIC = Path(__file__).parent.parent / "static"
_NOT_BUILT = "This copy of Dalang has no built page. Start it with scripts/start, which builds it."


class _Page(StaticFiles):
    async def check_config(self) -> None:
        """The folder may be built while the server runs."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        hashed = path.startswith("assets/")
        try:
            response = await super().get_response(path, scope)
        except HTTPException as error:
            if error.status_code != 404 or hashed:
                raise
            if not (STATIC / "index.html").is_file():
                return PlainTextResponse(_NOT_BUILT, 503)
            response = await super().get_response("index.html", scope)
        response.headers["Cache-Control"] = "max-age=31536000, immutable" if hashed else "no-cache"
        return response


def page(not_found: ASGIApp) -> ASGIApp:
    files = GZipMiddleware(_Page(directory=STATIC, check_dir=False), compresslevel=6)

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        is_page = scope["type"] == "http" and not scope["path"].startswith("/api/")
        await (files if is_page else not_found)(scope, receive, send)

    return serve
