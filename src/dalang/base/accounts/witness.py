"""Puts on record what no service does: refusals, and requests that left no event."""

from collections import Counter
from dataclasses import replace
from datetime import timedelta

from starlette.requests import HTTPConnection

from dalang.base.accounts.events import AccessRefused, AccessUsed
from dalang.core.actors import Actor, Credential
from dalang.core.app import App
from dalang.core.errors import DalangError
from dalang.core.http import address_of

#: Refusals that are recorded in an hour: of one caller, and of all known or all unknown callers.
MOST_OF_ONE, MOST_OF_ALL = 30, 300
_STRANGER = Actor("stranger", "stranger", "stranger")


class _Allowance:
    """Anyone can cause a refusal, so they must not be able to fill the disk with them."""

    def __init__(self, app: App) -> None:
        self._clock, self._since = app.clock, app.clock()
        self._counts: Counter[str | bool] = Counter()

    def take(self, caller: str, is_known: bool) -> int:
        """How many were left before this one."""
        if self._clock() - self._since >= timedelta(hours=1):
            self._since, self._counts = self._clock(), Counter()
        left = min(MOST_OF_ONE - self._counts[caller], MOST_OF_ALL - self._counts[is_known])
        if left:
            self._counts.update((caller, is_known))
        return left


def note_refusal(
    app: App, connection: HTTPConnection, error: DalangError, actor: Actor | None, reason: str = ""
) -> None:
    """`reason` is for what the admin may be told, and the caller may not."""
    address, by = address_of(connection), actor or _STRANGER
    credential = by.credential or Credential(f"address {address}")
    caller = credential.label if by.credential or not actor else str(actor)
    if left := app.resource(_Allowance).take(caller, actor is not None):
        last = " Further refusals like it are not recorded for up to an hour." if left == 1 else ""
        refused = AccessRefused(
            request=_request(connection),
            address=address,
            code=error.code,
            reason=(reason or error.message)[:300] + last,
        )
        app.write_behind(lambda uow: uow.record(refused, replace(by, credential=credential)))


def note_success(app: App, connection: HTTPConnection, actor: Actor) -> None:
    """After a request that was no mere reading. What end users and runs do is their own."""
    is_operator = actor.is_admin or actor.kind in ("token", "machine")
    if is_operator and actor.credential and not actor.credential.is_on_record:
        used = AccessUsed(request=_request(connection))
        app.write_behind(lambda uow: uow.record(used, actor))


def _request(connection: HTTPConnection) -> str:
    """Without the query, where a careless client may have put a secret."""
    return f"{connection.scope.get('method', 'WebSocket')} {connection.scope['path']}"[:200]
