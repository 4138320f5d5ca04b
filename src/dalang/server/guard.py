"""What every request and WebSocket passes first: Host, Origin, credential and size."""

import hmac
import ipaddress
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

from fastapi import FastAPI
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dalang.base.accounts.tokens import note_use
from dalang.core.actors import OWNER, Actor, Credential
from dalang.core.app import App
from dalang.core.areas import Area
from dalang.core.errors import DalangError, Forbidden, TooLarge, Unauthenticated
from dalang.core.http import (
    AUTHENTICATORS,
    IN_PROCESS_ACTOR,
    WHILE_ADMITTED,
    bearer,
    session_cookie,
)
from dalang.core.plugins import Plugins
from dalang.core.routing import BodyLimit, LazyRoute, Origin, routes_of
from dalang.core.server_settings import ServerSettings
from dalang.core.tables import EXACT_IDS
from dalang.server.admission import Admission
from dalang.server.errors import error_response
from dalang.server.request_log import witness_refusal

_USUAL = BodyLimit()
CONTENT_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "font-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": CONTENT_POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """It says who calls. Each route then admits them or not."""

    #: What only this origin serves is not here.
    _other_origin: Origin = "public"

    def __init__(self, app: ASGIApp, dalang: App, owner_token: str) -> None:
        self._inner, self._app, self._owner_token = app, dalang, owner_token.encode()
        self._plugins: Plugins | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._inner(scope, receive, send)
        connection = HTTPConnection(scope)
        EXACT_IDS.set(connection.headers.get("dalang-ids") == "exact")
        try:
            self._check_site(connection)
            await self._app.areas.load(self._areas_for(scope["path"]))
            if self._plugins is not self._app.plugins:
                self._take_routes(connection.app)
            limit = self._body_limit(scope)
            if scope["path"].startswith("/api/") or _is_among(self._closed_beside_the_api, scope):
                connection.state.actor = await self._authenticate(connection)
            if int(connection.headers.get("content-length") or 0) > limit.size:
                raise TooLarge(_too_large(limit))
        except DalangError as error:
            witness_refusal(connection, error)
            return await error_response(error)(scope, receive, send)
        actor: Actor | None = getattr(connection.state, "actor", None)
        if actor and actor.credential and actor.credential.token_id:
            note_use(self._app, actor.credential.token_id)
        again = partial(self._authenticate, connection)
        admitted = Admission(self._app, actor, again) if actor else None
        if scope["type"] == "http":
            # A run's token ends with the process that waits, and its hooks must stay quick.
            if admitted and admitted.actor.kind != "run":
                scope[WHILE_ADMITTED] = admitted.hold_request
            return await self._inner(scope, _limited(receive, limit), _with_headers(send))
        if admitted is None:
            return await self._inner(scope, receive, send)
        return await admitted.serve_socket(self._inner(scope, receive, send), send)

    def _areas_for(self, path: str) -> list[Area]:
        """A setting that was just edited by hand may have a say in who calls, too."""
        areas = self._app.areas
        return [*areas.switched_on(), *(area for area in areas.unloaded if area.serves(path))]

    def _take_routes(self, api: FastAPI) -> None:
        self._plugins = self._app.plugins
        routes = routes_of(self._plugins, but=self._other_origin)
        api.router.routes = [*routes]
        self._open = [route for route in routes if route.access.is_open]
        self._closed_beside_the_api = [
            route
            for route in routes
            if not (route.access.is_open or route.path.startswith("/api/"))
        ]
        self._larger = [(route, route.body_limit) for route in routes if route.body_limit]

    def _body_limit(self, scope: Scope) -> BodyLimit:
        return next((own for route, own in self._larger if _is_among([route], scope)), _USUAL)

    def _check_site(self, connection: HTTPConnection) -> None:
        """Keeps other sites' pages out, whether they call us directly or rebind their name."""
        settings = self._app.settings.of(ServerSettings)
        public = settings.public_url.rstrip("/").lower()
        host = connection.headers.get("host", "").lower()
        name = _host_name(f"//{host}")
        ours = ("localhost", _host_name(self._app.url), _host_name(public))
        if not name or not (name in ours or _is_address(name)):
            raise Forbidden(
                f"Dalang does not answer to the host {host[:100]!r}. If that name is yours, set "
                "public_url under [server] in config.toml.",
                code="bad_host",
            )
        origin = connection.headers.get("origin")
        own_origins = (f"http://{host}", f"https://{host}", public or None)
        if (origin is not None and origin.lower() not in own_origins) or (
            is_foreign(connection) and connection.scope["path"].startswith("/api/")
        ):
            raise Forbidden("Pages of other sites may not call Dalang.", code="bad_origin")

    async def _authenticate(self, connection: HTTPConnection) -> Actor | None:
        try:
            return await self._caller(connection)
        except Unauthenticated:
            if _is_among(self._open, connection.scope):
                return None
            raise

    async def _caller(self, connection: HTTPConnection) -> Actor:
        if isinstance(relayed := connection.scope.get(IN_PROCESS_ACTOR), Actor):
            return relayed
        credential = bearer(connection) or self._cookie(connection)
        if credential and (actor := await self._identify(credential)):
            return actor
        raise Unauthenticated(
            "That token or login is not valid any more. Run `dalang open` to sign in."
            if credential
            else "Sign in with `dalang open`, or send a token as `Authorization: Bearer`."
        )

    def _cookie(self, connection: HTTPConnection) -> str | None:
        return connection.cookies.get(session_cookie(self._app, connection))

    async def _identify(self, credential: str) -> Actor | None:
        if hmac.compare_digest(credential.encode(), self._owner_token):
            return replace(OWNER, credential=Credential("the owner's token"))
        for authenticate in self._app.plugins.get(AUTHENTICATORS):
            if actor := await authenticate(self._app, credential):
                return actor
        return None


def _is_among(routes: Sequence[LazyRoute], scope: Scope) -> bool:
    return any(route.matches(scope)[0] is not Match.NONE for route in routes)


def is_foreign(connection: HTTPConnection) -> bool:
    """An image or a link sends no Origin, and from another port it does carry our cookie."""
    return connection.headers.get("sec-fetch-site") in ("same-site", "cross-site")


def _host_name(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None


def _is_address(name: str) -> bool:
    """Only a name can be rebound, so any literal address that reached us is ours."""
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def _too_large(limit: BodyLimit) -> str:
    return f"The request is too large: the limit is {limit.size // 2**20} MiB. {limit.remedy}"


def _limited(receive: Receive, limit: BodyLimit) -> Receive:
    """A chunked body states no length, so it is counted as it comes."""
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit.size:
            raise HTTPException(413, _too_large(limit))  # FastAPI rewords any other kind
        return message

    return counting


def _with_headers(send: Send) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            for name, value in _HEADERS.items():
                headers.setdefault(name, value)
        await send(message)

    return sending
