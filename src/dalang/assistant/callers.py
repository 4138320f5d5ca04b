"""Who calls the gateway: an end user, or a user's machine."""

import asyncio
import hmac
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any

import sqlalchemy as sa
from fastapi import Depends, Header

from dalang.assistant.models import Assistant
from dalang.assistant.schemas import USER_ID
from dalang.assistant.settings import AssistantSettings
from dalang.base.accounts.api import Role, User, why_stopped
from dalang.core.access import USER
from dalang.core.actors import Actor, Credential
from dalang.core.app import App
from dalang.core.credentials import secret_hash
from dalang.core.errors import (
    Conflict,
    Forbidden,
    InvalidInput,
    NotFound,
    Unauthenticated,
    Unavailable,
)
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.unit_of_work import UnitOfWork

if TYPE_CHECKING:
    from jwt import PyJWKClient

_SECRET_ALGORITHMS = ["HS256", "HS384", "HS512"]
_KEY_ALGORITHMS = [
    *(f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)),
    "EdDSA",
]
_LATEST_EXPIRY = 2**35  # a host may give a number that no date can hold


class NotProvisioned(Conflict):
    code = "agent_not_provisioned"

    def __init__(self) -> None:
        super().__init__("No assistant is set up for this user yet. Ask your administrator.")


async def _end_user(actor: CurrentActor) -> str:
    USER.admit(actor)
    return actor.id


#: The caller's id, which never comes from the request.
EndUser = Annotated[str, Depends(_end_user)]


def is_barred(uow: UnitOfWork, user_id: str) -> bool:
    """Whatever acts for this user, or shows what is theirs, asks this."""
    user = uow.session.get(User, user_id)
    return user is not None and (user.disabled or user.role is Role.CLIENT)


def require_member(uow: UnitOfWork, user_id: str) -> None:
    """Before anything is stored: a host application can vouch for people whom we do not know."""
    if not uow.session.get(User, user_id):
        raise NotProvisioned


@dataclass(frozen=True)
class MachineCaller:
    #: None for the shared token.
    only_user: str | None

    def user(self, uow: UnitOfWork, named: str | None) -> str:
        """The user whom the request is about."""
        if not (user_id := named or self.only_user):
            raise InvalidInput("user_id is required.")
        if self.only_user not in (None, user_id):
            raise Forbidden("This token works only for its own user.")
        if not uow.session.get(User, user_id):
            raise NotFound("No user has that user_id.", code="user_not_found")
        if is_barred(uow, user_id):
            raise Forbidden("That user is disabled, or has no assistant any more.")
        return user_id


async def _machine(
    app: CurrentApp, x_internal_token: Annotated[str, Header()] = ""
) -> MachineCaller:
    """Hashes are compared, so the time taken says nothing about a token."""
    given = secret_hash(x_internal_token)
    shared = app.settings.of(AssistantSettings).internal_token.strip()
    if shared and hmac.compare_digest(given, secret_hash(shared)):
        return MachineCaller(None)
    return MachineCaller(await app.db.read(_owner_of_machine, given))


def _owner_of_machine(uow: UnitOfWork, token_hash: str) -> str:
    assistant = uow.session.scalar(sa.select(Assistant).filter_by(token_hash=token_hash))
    if assistant is None:
        raise Unauthenticated("Send the machine's token as `X-Internal-Token`.")
    if is_barred(uow, assistant.user_id) or why_stopped(uow, assistant):
        raise Unauthenticated("This machine's token has stopped. Tell your administrator.")
    return assistant.user_id


CurrentMachine = Annotated[MachineCaller, Depends(_machine)]


async def host_user(app: App, credential: str) -> Actor | None:
    """The subject of a host application's JWT, who is never an admin."""
    settings = app.settings.of(AssistantSettings)
    if not (settings.jwt_secret or settings.jwks_url) or credential.count(".") != 2:
        return None
    import jwt

    try:
        key: Any = settings.jwt_secret
        algorithms = _SECRET_ALGORITHMS
        if jwt.get_unverified_header(credential).get("alg") not in algorithms:
            if not settings.jwks_url:
                return None
            find_key = _key_set(settings.jwks_url).get_signing_key_from_jwt
            async with app.lock("jwks"):  # so that a slow host takes up one thread
                key, algorithms = await asyncio.to_thread(find_key, credential), _KEY_ALGORITHMS
        elif not key:
            return None
        claims = jwt.decode(
            credential,
            key,
            algorithms,
            options={"require": ["sub", "exp"], "verify_sub": False},  # often a number
            audience=settings.jwt_audience or None,
            issuer=settings.jwt_issuer or None,
            leeway=10,
        )
    except jwt.PyJWKClientConnectionError:
        raise Unavailable("The keys at assistant.jwks_url cannot be fetched.") from None
    except (jwt.PyJWTError, ValueError):
        return None
    user_id = str(claims["sub"])
    if not re.fullmatch(USER_ID, user_id) or await app.db.read(is_barred, user_id):
        return None
    expires_at = datetime.fromtimestamp(min(int(claims["exp"]), _LATEST_EXPIRY), UTC)
    signed = Credential(f"the host's token for {user_id}", expires_at=expires_at)
    return Actor("user", user_id, user_id, role="user", credential=signed)


@lru_cache(maxsize=1)
def _key_set(url: str) -> "PyJWKClient":
    from jwt import PyJWKClient

    return PyJWKClient(url, timeout=5)
