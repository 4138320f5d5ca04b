"""A POST with an `Idempotency-Key` is done once. A repeat gets the first one's reply."""

import hmac
import json
import os
import re
from contextlib import suppress
from typing import TYPE_CHECKING

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dalang.core import receipts
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, DalangError, InvalidInput, TooLarge, Unavailable
from dalang.core.receipts import ATTEMPT, Attempt, Receipt
from dalang.server.errors import error_response

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

HEADER, REPLAYED = "Idempotency-Key", "Idempotent-Replayed"
LARGEST_REPLY = 256 * 1024
_KEY = re.compile(r"[!-~]{16,200}")
_NONCE_BYTES = 12


class Idempotency:
    """It comes after the guard, which has said who calls and limits the body."""

    def __init__(self, app: ASGIApp, dalang: App) -> None:
        self._inner, self._app = app, dalang

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        typed = Headers(scope=scope).get(HEADER) if scope.get("method") == "POST" else None
        # Signing in answers with a cookie, which is not to be handed out again.
        if typed is None or scope["path"].startswith("/api/auth/"):
            return await self._inner(scope, receive, send)
        try:
            key = _Key(typed, scope)
            content, receive = await _compared_content(scope, receive)
            attempt = Attempt(key.digest(b"id").hex(), key.digest(b"request", content).hex())
            # A repeat waits here while the first is being served.
            async with self._app.lock("request", attempt.id):
                receipt = await self._app.db.read(receipts.look_up, attempt.id)
                if receipt is None:
                    return await self._serve(attempt, key, scope, receive, send)
            response = _replay(receipt, attempt, key)
        except DalangError as error:
            response = error_response(error)
        return await response(scope, receive, send)

    async def _serve(
        self, attempt: Attempt, key: "_Key", scope: Scope, receive: Receive, send: Send
    ) -> None:
        status, kind, body = 500, "", bytearray()

        async def sending(message: Message) -> None:
            nonlocal status, kind
            if message["type"] == "http.response.start":
                attempt.is_over, status = True, message["status"]
                kind = Headers(raw=message["headers"]).get("content-type", "")
            elif len(body) <= LARGEST_REPLY:
                body.extend(message.get("body", b""))
            await send(message)

        token = ATTEMPT.set(attempt)
        try:
            await self._inner(scope, receive, sending)
        finally:
            attempt.is_over = True
            ATTEMPT.reset(token)
        with suppress(Unavailable):  # the caller has its reply
            if status >= 400 and attempt.has_written:
                await self._app.db.write(receipts.forget, attempt)
            elif status < 400 and (attempt.has_written or _acts_elsewhere(scope)):
                whole = json.dumps([status, kind]).encode() + b"\n" + body
                reply = key.seal(whole) if len(body) <= LARGEST_REPLY else None
                await self._app.db.write(receipts.complete, attempt, reply)


class _Key:
    """One caller's key for one route. It is never stored, and a receipt says nothing without it:
    a request may hold a password, and a reply a token."""

    def __init__(self, typed: str, scope: Scope) -> None:
        if not _KEY.fullmatch(typed):
            raise InvalidInput(f"An {HEADER} is 16 to 200 ASCII characters, such as a UUID.")
        actor: Actor | None = scope.get("state", {}).get("actor")
        caller = [actor.kind, actor.id] if actor else None
        self._secret = json.dumps([typed, caller, scope["path"]]).encode()

    def digest(self, purpose: bytes, content: bytes = b"") -> bytes:
        return hmac.digest(self._secret, purpose + b"\n" + content, "sha256")

    def seal(self, reply: bytes) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._cipher().encrypt(nonce, reply, None)

    def unseal(self, sealed: bytes) -> bytes:
        return self._cipher().decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)

    def _cipher(self) -> "AESGCM":
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        return AESGCM(self.digest(b"reply"))


def _acts_elsewhere(scope: Scope) -> bool:
    """Such as a message to another machine's run, of which nothing is stored here."""
    state = scope["state"]
    return bool(state.get("actor")) and "route" in state and state["route"].level != "read"


async def _compared_content(scope: Scope, receive: Receive) -> tuple[bytes, Receive]:
    """The query and a JSON body. An upload is large, and framed anew each time that it is sent."""
    request = Request(scope, receive)
    if not request.headers.get("content-type", "").startswith("application/json"):
        told = request.headers.get("Idempotency-Content", "")  # any digest of it
        return scope["query_string"] + told.encode(), receive
    try:
        body = await request.body()
    except HTTPException as error:
        raise TooLarge(error.detail) from None
    except ClientDisconnect:
        raise InvalidInput("The caller hung up.") from None
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def again() -> Message:
        return unread.pop() if unread else await receive()

    return scope["query_string"] + b"\n" + body, again


def _replay(receipt: Receipt, attempt: Attempt, key: _Key) -> Response:
    if receipt.fingerprint != attempt.fingerprint:
        raise InvalidInput(
            f"This {HEADER} came with another request before. Use a new key.", code="key_reused"
        )
    if receipt.reply is None:
        raise Conflict(
            "This arrived before, but its answer was lost. Look whether it was done before you "
            "send it again.",
            code="already_received",
        )
    head, _, body = key.unseal(receipt.reply).partition(b"\n")
    status, kind = json.loads(head)
    return Response(body, status, {REPLAYED: "true"}, kind or None)
