"""The public origin's guard: it lets in end users only, and pages of the sites that are named."""

from contextlib import suppress

from starlette.middleware.cors import CORSMiddleware
from starlette.requests import HTTPConnection
from starlette.routing import Match
from starlette.types import ASGIApp

from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.areas import Area
from dalang.core.errors import Forbidden, Unauthenticated
from dalang.core.server_settings import PublicSettings
from dalang.server.guard import Guard, is_foreign
from dalang.server.idempotency import HEADER, REPLAYED


class PublicGuard(Guard):
    _other_origin = "control"

    def _areas_for(self, path: str) -> list[Area]:
        return [area for area in self._app.areas.unloaded if area.is_public]

    def _check_site(self, connection: HTTPConnection) -> None:
        """Any Host will do: rebinding a name reaches nothing that is not public already."""
        allowed = self._app.settings.of(PublicSettings).allowed_origins
        origin = connection.headers.get("origin", "").lower()
        if not self._is_own_page(connection) and origin not in allowed:
            raise Forbidden(
                "Pages of this site may not call Dalang. If it is yours, add it to "
                "allowed_origins under [public] in config.toml.",
                code="bad_origin",
            )

    def _is_own_page(self, connection: HTTPConnection) -> bool:
        host = connection.headers.get("host", "").lower()
        named = "/".join(self._app.settings.of(PublicSettings).url.lower().split("/")[:3])
        origin = connection.headers.get("origin")
        return origin is None or origin.lower() in (f"http://{host}", f"https://{host}", named)

    def _cookie(self, connection: HTTPConnection) -> str | None:
        is_ours = self._is_own_page(connection) and not is_foreign(connection)
        return super()._cookie(connection) if is_ours else None

    async def _authenticate(self, connection: HTTPConnection) -> Actor | None:
        if all(route.matches(connection.scope)[0] is Match.NONE for route in connection.app.routes):
            return None  # a 404 whoever asks
        return await super()._authenticate(connection)

    async def _caller(self, connection: HTTPConnection) -> Actor:
        """Any other credential is as good as unknown, so this origin cannot be used to test one."""
        with suppress(Unauthenticated):
            actor = await super()._caller(connection)
            if actor.kind == "user" and not actor.is_admin:
                return actor
        raise Unauthenticated("Sign in, or send an end user's token as `Authorization: Bearer`.")


class PublicCors(CORSMiddleware):
    """Follows the setting as it changes. Cookies are never allowed across sites."""

    def __init__(self, app: ASGIApp, dalang: App) -> None:
        super().__init__(
            app,
            allow_methods=["*"],
            allow_headers=["Authorization", HEADER],
            expose_headers=["X-Total-Count", REPLAYED],
        )
        self._settings = dalang.settings

    def is_allowed_origin(self, origin: str) -> bool:
        return origin.lower() in self._settings.of(PublicSettings).allowed_origins
