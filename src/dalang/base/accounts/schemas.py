from datetime import datetime
from typing import Annotated

from pydantic import Field

from dalang.base.accounts.models import Role
from dalang.core.actors import Capability
from dalang.core.validation import ANY_CASE, ONE_LINE, TEXT, Input, Output

Email = Annotated[str, Field(max_length=254, pattern=r"^[^@\s]+@[^@\s]+$"), ANY_CASE, TEXT]
Password = Annotated[str, Field(min_length=8, max_length=1024), TEXT]


class Login(Input):
    email: Annotated[str, Field(max_length=254), ANY_CASE, TEXT]
    password: Annotated[str, Field(max_length=1024, repr=False), TEXT]


class FirstAdmin(Input):
    email: Email
    password: Password = Field(repr=False)


class NewUser(FirstAdmin):
    role: Annotated[Role, ANY_CASE]


class UserChange(Input):
    role: Annotated[Role, ANY_CASE] | None = None
    disabled: bool | None = Field(
        None,
        description="Disabling ends their sessions. What they hold or made works again once they "
        "are enabled.",
    )
    password: Password | None = Field(
        None, repr=False, description="It ends their sessions, but for the caller's own."
    )


class PasswordChange(Input):
    current: Annotated[str, Field(max_length=1024, repr=False), TEXT]
    password: Password = Field(repr=False)


class UserOut(Output):
    id: str
    email: str
    role: Role
    disabled: bool
    created_at: datetime


class SessionOut(Output):
    id: str
    email: str | None = Field(description="Null: the owner, signed in by a link from the console.")
    address: str | None
    browser: str
    created_at: datetime
    last_used_at: datetime | None
    expires_at: datetime | None
    current: bool = Field(description="Whether this request came with it.")


class CapabilityOut(Output):
    name: Capability
    description: str
    danger: bool = Field(description="No other capability implies it.")


class NewToken(Input):
    name: Annotated[str, Field(max_length=100), ONE_LINE]
    user: Email | None = None
    capabilities: list[Annotated[Capability, ANY_CASE]] = Field(default=[], max_length=100)
    days: float | None = Field(
        None,
        gt=0,
        le=3650,
        description="Until it expires. Default: until it is revoked. Never later than a token "
        "that makes it.",
    )


class MadeOut(Output):
    made_by: str | None = Field(None, description="An admin's email, or `owner`. Null: not known.")
    stopped: str | None = Field(
        None,
        description="Why it does not work, once its maker is no admin or their token is revoked.",
    )


class TokenOut(MadeOut):
    id: str
    name: str
    user_id: str | None
    email: str | None
    capabilities: list[str] | None = Field(description="Null: the user's whole role.")
    created_at: datetime
    expires_at: datetime | None
    expired: bool = False
    last_used_at: datetime | None = Field(description="To the minute.")


class IssuedToken(TokenOut):
    token: str = Field(description="Shown this once.")


class SignInLink(Output):
    url: str
    expires_at: datetime


class LinkToken(Input):
    token: Annotated[str, Field(max_length=200, repr=False), TEXT]


class AuthStatus(Output):
    signed_in: bool
    name: str | None
    is_admin: bool
    role: Role | None = Field(
        description="Null for the owner and for agent tokens, who are no users."
    )
    has_admin: bool = Field(description="Whether anyone can sign in with a password yet.")
