"""Tells the audit log and the metrics how each request went."""

import time

from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dalang.base.accounts.sign_in import BadLogin
from dalang.base.accounts.tokens import Lapsed
from dalang.base.accounts.witness import note_refusal, note_success
from dalang.core.app import App
from dalang.core.errors import DalangError, Forbidden, TooManyRequests, Unauthenticated
from dalang.core.http import bearer
from dalang.core.routing import LazyRoute
from dalang.core.traffic import Traffic
from dalang.runs.runs.service import TOKEN_PREFIX


class Watching:
    def __init__(self, app: ASGIApp, dalang: App) -> None:
        self._inner, self._app, self._traffic = app, dalang, dalang.resource(Traffic)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._inner(scope, receive, send)
        began, status = time.perf_counter(), None

        def answered(code: int) -> None:
            state = scope.get("state", {})
            route: LazyRoute | None = state.get("route")
            self._traffic.count(route.name if route else None, code, time.perf_counter() - began)
            if route and route.level != "read" and code < 400 and state.get("actor"):
                note_success(self._app, HTTPConnection(scope), state["actor"])

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                answered(status := message["status"])
            await send(message)

        try:
            return await self._inner(scope, receive, sending)
        except Exception:
            if status is None:
                answered(500)
            raise


def witness_refusal(connection: HTTPConnection, error: DalangError) -> None:
    """Not for a browser that has yet to sign in, nor for the last hook of a run that has ended."""
    app, actor = connection.app.state.app, getattr(connection.state, "actor", None)
    is_signing_in = connection.scope["path"].startswith("/api/auth/")
    match error:
        case BadLogin():
            note_refusal(app, connection, error, None, error.cause)
        case Lapsed():
            note_refusal(app, connection, error, error.holder)
        case Forbidden():
            note_refusal(app, connection, error, actor)
        case TooManyRequests() if is_signing_in:
            note_refusal(app, connection, error, actor)
        case Unauthenticated():
            token = bearer(connection) or connection.headers.get("x-internal-token")
            if is_signing_in or (token and not token.startswith(TOKEN_PREFIX)):
                note_refusal(app, connection, error, None)
