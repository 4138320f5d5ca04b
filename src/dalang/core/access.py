"""Who may call a route. A route that does not say is closed to everyone.

This is the one place where that is said, and the OpenAPI document publishes it as `x-access`. A
service checks only what its routes cannot: more that the body calls for, or a caller who came
another way, such as from Telegram.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal, TypeVar

from dalang.core.actors import Actor, Capability
from dalang.core.errors import Forbidden, Unauthenticated

F = TypeVar("F", bound=Callable[..., Any])
_ATTRIBUTE = "dalang_access"


class Caller(StrEnum):
    PUBLIC = "public"
    #: The route itself checks a credential that is not one of ours to look up.
    OWN_CREDENTIAL = "own_credential"
    ADMIN = "admin"
    #: An agent token with all of the route's capabilities, or with any if it names none.
    TOKEN = "token"
    #: The service keeps it to that run's own business.
    RUN = "run"
    #: One with the role `user` or `admin`. The owner of the home is no user.
    USER = "user"
    CLIENT = "client"


@dataclass(frozen=True)
class Access:
    """Join them with `|`, as in `needs(Capability.TASKS_READ) | RUN`."""

    callers: frozenset[Caller] = frozenset()
    capabilities: tuple[Capability, ...] = ()

    def __or__(self, other: "Access") -> "Access":
        if Caller.TOKEN in self.callers & other.callers:
            raise TypeError("A route has one list of capabilities. Name them in one needs().")
        return Access(self.callers | other.callers, self.capabilities + other.capabilities)

    @property
    def is_open(self) -> bool:
        return not self.callers.isdisjoint((Caller.PUBLIC, Caller.OWN_CREDENTIAL))

    def admit(self, actor: Actor | None) -> None:
        if self.is_open:
            return
        if actor is None:
            raise Unauthenticated("Sign in, or send a token as `Authorization: Bearer`.")
        if not self.callers.isdisjoint(_callers_of(actor)):
            return
        if Caller.TOKEN in self.callers:
            actor.require(*self.capabilities)
            actor.require_any_token()
        elif Caller.ADMIN in self.callers:
            actor.require_admin()
        elif Caller.RUN in self.callers:
            actor.require_run()
        elif roles := " or ".join(sorted(self.callers)):
            raise Forbidden(
                f"This is for someone with the role {roles}. Sign in as one, or make a token with "
                "`dalang token add NAME --user EMAIL`."
            )
        else:
            raise Forbidden("This route does not say who may call it.", code="unmapped_route")

    def level(self, method: str) -> Literal["read", "write", "danger"]:
        if any(capability.is_danger for capability in self.capabilities):
            return "danger"
        only_reads = Caller.TOKEN in self.callers and all(
            capability.endswith(":read") for capability in self.capabilities
        )
        return "read" if only_reads or method == "GET" else "write"

    def published(self, method: str) -> dict[str, Any]:
        return {
            "callers": [caller.value for caller in Caller if caller in self.callers],
            "capabilities": [capability.value for capability in self.capabilities],
            "level": self.level(method),
        }


def _callers_of(actor: Actor) -> list[Caller]:
    are = {
        Caller.ADMIN: actor.is_admin,
        Caller.RUN: actor.kind == "run",
        Caller.USER: actor.role in ("admin", "user"),
        Caller.CLIENT: actor.role == "client",
    }
    return [caller for caller, is_one in are.items() if is_one]


def needs(*capabilities: Capability) -> Access:
    """An admin, or a token with all of these."""
    return Access(frozenset({Caller.ADMIN, Caller.TOKEN}), capabilities)


UNMAPPED = Access()
PUBLIC = Access(frozenset({Caller.PUBLIC}))
OWN_CREDENTIAL = Access(frozenset({Caller.OWN_CREDENTIAL}))
#: Login only: no agent token, whatever it can.
ADMIN = Access(frozenset({Caller.ADMIN}))
ANY_TOKEN = needs()
RUN = Access(frozenset({Caller.RUN}))
USER = Access(frozenset({Caller.USER}))
CLIENT = Access(frozenset({Caller.CLIENT}))


@dataclass(frozen=True)
class ByMethod:
    read: Access
    write: Access


def by_method(read: Capability, write: Capability) -> ByMethod:
    """For a router: GET and WebSockets need the first, and the other methods the second."""
    return ByMethod(needs(read), needs(write))


def allow(access: Access) -> Callable[[F], F]:
    """Under a route's decorator, in place of what its router says."""

    def mark(endpoint: F) -> F:
        setattr(endpoint, _ATTRIBUTE, access)
        return endpoint

    return mark


def access_of(endpoint: Callable[..., Any], method: str, usual: Access | ByMethod) -> Access:
    if isinstance(usual, ByMethod):
        usual = usual.read if method == "GET" else usual.write
    own: Access = getattr(endpoint, _ATTRIBUTE, usual)
    return own
