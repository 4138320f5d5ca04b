from dalang.base.accounts.models import Role
from dalang.core.events import Event


class AccessChanged(Event):
    """After one of these, a credential that was good may not be."""


class UserAdded(Event):
    type = "user.added"
    user_id: str
    email: str
    role: Role


class UserChanged(AccessChanged):
    type = "user.changed"
    user_id: str
    email: str
    role: Role
    disabled: bool
    fields: list[str]


class UserRemoved(AccessChanged):
    type = "user.removed"
    user_id: str
    email: str


class TokenAdded(Event):
    type = "token.added"
    token_id: str
    name: str
    user_id: str | None
    capabilities: list[str] | None


class TokenRevoked(AccessChanged):
    type = "token.revoked"
    token_id: str
    name: str


class SessionOpened(Event):
    type = "session.opened"
    session_id: str
    address: str


class SessionEnded(AccessChanged):
    type = "session.ended"
    session_id: str


class AccessRefused(Event):
    type = "access.refused"
    request: str
    address: str
    code: str
    reason: str


class AccessUsed(Event):
    """For a request that did something, and left no event of its own to say who."""

    type = "access.used"
    request: str
