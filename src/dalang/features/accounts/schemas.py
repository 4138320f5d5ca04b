from datetime import datetime
from typing import Annotated

from pydantic import Field

from dalang.core.actors import Capability
from dalang.core.validation import ANY_CASE, ONE_LINE, TEXT, Input, Output
from dalang.features.accounts.models import Role

Email = Annotated[str, Field(max_length=254, pattern=r"^[^@\s]+@[^@\s]+$"), ANY_CASE, TEXT]


class Login(Input):
    email: Annotated[str, Field(max_length=254), ANY_CASE, TEXT]
    password: Annotated[str, Field(max_length=1024, repr=False), TEXT]


class FirstAdmin(Input):
    email: Email
    password: Annotated[str, Field(min_length=8, max_length=1024, repr=False), TEXT]


class NewUser(FirstAdmin):
    role: Annotated[Role, ANY_CASE]


class UserOut(Output):
    id: str
    email: str
    role: Role
    created_at: datetime


class CapabilityOut(Output):
    name: Capability
    description: str
    danger: bool
    """No other capability implies it."""


class NewToken(Input):
    name: Annotated[str, Field(max_length=100), ONE_LINE]
    user: Email | None = None
    capabilities: list[Annotated[Capability, ANY_CASE]] = Field(default=[], max_length=100)


class TokenOut(Output):
    id: str
    name: str
    user_id: str | None
    capabilities: list[str] | None
    """Null: the user's whole role."""
    created_at: datetime


class IssuedToken(TokenOut):
    token: str
    """Shown this once."""


class SignInLink(Output):
    url: str
    expires_at: datetime


class LinkToken(Input):
    token: Annotated[str, Field(max_length=200, repr=False), TEXT]


class AuthStatus(Output):
    signed_in: bool
    name: str | None
    is_admin: bool
    has_admin: bool
    """Whether anyone can sign in with a password yet."""
