"""Issuing credentials, and telling whose one is."""

from dataclasses import replace
from datetime import datetime, timedelta

import sqlalchemy as sa

from dalang.base.accounts.events import TokenAdded, TokenRevoked
from dalang.base.accounts.makers import makers_of, tokens_of, why_stopped
from dalang.base.accounts.models import Role, Token, TokenKind
from dalang.base.accounts.schemas import CapabilityOut, IssuedToken, NewToken, TokenOut
from dalang.base.accounts.settings import TokenSettings
from dalang.base.accounts.users import actor_of, get_user
from dalang.core.actors import OWNER, Actor, Capability, Credential
from dalang.core.app import App
from dalang.core.credentials import new_secret, secret_hash
from dalang.core.errors import Conflict, InvalidInput, Unauthenticated
from dalang.core.tables import find
from dalang.core.unit_of_work import UnitOfWork

_PREFIX = "dlt_"
MOST_TOKENS = 1000


class Lapsed(Unauthenticated):
    """A credential that we know, and that does not work now."""

    def __init__(self, message: str, holder: Actor) -> None:
        super().__init__(message)
        self.holder = holder


def issue(
    uow: UnitOfWork,
    kind: TokenKind,
    user_id: str | None,
    makers: dict[str, str] | None = None,
    made_with: dict[str, str] | None = None,
    *,
    name: str = "",
    lifetime: timedelta | None = None,
    capabilities: list[str] | None = None,
) -> tuple[Token, str]:
    # An API token stays, so that the list shows why a program stopped working.
    spent = sa.delete(Token).where(Token.expires_at < uow.now, Token.kind != TokenKind.API)
    uow.session.execute(spent)
    # It lasts no longer than a token that it was made with.
    ends = [*uow.session.scalars(sa.select(Token.expires_at).where(Token.id.in_(made_with or ())))]
    ends.append(None if lifetime is None else uow.now + lifetime)
    secret = new_secret(_PREFIX)
    token = Token(
        kind=kind,
        name=name,
        secret_hash=secret_hash(secret),
        user_id=user_id,
        makers=makers or {},
        made_with=made_with or {},
        capabilities=capabilities,
        created_at=uow.now,
        expires_at=min(filter(None, ends), default=None),
    )
    return uow.add(token), secret


def _token(uow: UnitOfWork, secret: str) -> Token | None:
    return uow.session.scalar(sa.select(Token).where(Token.secret_hash == secret_hash(secret)))


def _has_expired(uow: UnitOfWork, token: Token) -> bool:
    return token.expires_at is not None and token.expires_at <= uow.now


def _why_invalid(uow: UnitOfWork, token: Token) -> str | None:
    if _has_expired(uow, token):
        return f"That token or login expired at {token.expires_at:%F %H:%M} UTC."
    if token.user and token.user.disabled:
        return "That account is disabled."
    rests_on_a_token = token.kind is TokenKind.API or token.made_with
    if rests_on_a_token and not uow.settings.of(TokenSettings).enabled:
        return "Tokens are switched off. An admin can switch them on: `dalang token on`"
    return why_stopped(uow, token)


def holder_now(uow: UnitOfWork, token_id: str) -> Actor | None:
    """For what was issued on the strength of a token or session, and ends with it."""
    token = uow.session.get(Token, token_id)
    return holder_of(token) if token and not _why_invalid(uow, token) else None


def valid_token(uow: UnitOfWork, secret: str, kind: TokenKind) -> Token | None:
    token = _token(uow, secret)
    return token if token and token.kind is kind and not _why_invalid(uow, token) else None


async def identify(app: App, secret: str) -> Actor | None:
    return await app.db.read(authenticate, secret) if secret.startswith(_PREFIX) else None


def authenticate(uow: UnitOfWork, secret: str) -> Actor | None:
    token = _token(uow, secret) if secret.startswith(_PREFIX) else None
    if token is None or token.kind is TokenKind.LINK:
        return None
    if reason := _why_invalid(uow, token):
        raise Lapsed(reason, holder_of(token))
    return holder_of(token)


def holder_of(token: Token) -> Actor:
    is_api, user = token.kind is TokenKind.API, token.user
    label = f"token {token.id} ({token.name})" if is_api else f"session {token.id}"
    made_with = ({token.id: token.name} if is_api else {}) | (token.made_with or {})
    credential = Credential(label, token.id, token.expires_at, token.makers or {}, made_with)
    if token.capabilities is None:
        return replace(actor_of(user) if user else OWNER, credential=credential)
    # A token never reaches further than its user.
    granted = token.capabilities if user is None or user.role is Role.ADMIN else ()
    capabilities = frozenset(map(Capability, granted))
    return Actor("token", token.id, token.name, capabilities, credential=credential)


def _noted_uses(_app: App) -> dict[str, datetime]:
    return {}


def note_use(app: App, token_id: str) -> None:
    """Once a minute at most, and behind the request, so that reading stays free of writes."""
    noted, now = app.resource(_noted_uses), app.clock()
    if token_id not in noted or now - noted[token_id] >= timedelta(minutes=1):
        noted[token_id] = now
        used = sa.update(Token).where(Token.id == token_id).values(last_used_at=now)
        app.write_behind(lambda uow: uow.session.execute(used))


def describe_capabilities() -> list[CapabilityOut]:
    return [
        CapabilityOut(name=each, description=each.description, danger=each.is_danger)
        for each in Capability
    ]


def add_token(uow: UnitOfWork, actor: Actor, new: NewToken) -> IssuedToken:
    if not new.user and not new.capabilities:
        raise InvalidInput(
            "This token could do nothing. Give it a user (--user), or capabilities (--can): "
            f"{', '.join(Capability)}."
        )
    if uow.count(Token, Token.kind == TokenKind.API) >= MOST_TOKENS:
        raise Conflict(f"There are {MOST_TOKENS:,} tokens, which is the limit. Revoke some.")
    token, secret = issue(
        uow,
        TokenKind.API,
        get_user(uow, new.user).id if new.user else None,
        makers_of(actor),
        tokens_of(actor),
        name=new.name,
        lifetime=timedelta(days=new.days) if new.days else None,
        capabilities=sorted({capability.value for capability in new.capabilities}) or None,
    )
    added = TokenAdded(
        token_id=token.id, name=token.name, user_id=token.user_id, capabilities=token.capabilities
    )
    uow.record(added, actor)
    return IssuedToken(**TokenOut.model_validate(token).model_dump(), token=secret)


def list_tokens(uow: UnitOfWork) -> list[TokenOut]:
    query = sa.select(Token).where(Token.kind == TokenKind.API).order_by(Token.created_at)
    return [
        TokenOut.model_validate(token).model_copy(
            update={"expired": _has_expired(uow, token), "stopped": why_stopped(uow, token)}
        )
        for token in uow.session.scalars(query)
    ]


def revoke_token(uow: UnitOfWork, actor: Actor, token_id: str) -> TokenOut:
    token = find(uow.session, Token, token_id, Token.kind == TokenKind.API)
    uow.session.delete(token)
    uow.record(TokenRevoked(token_id=token.id, name=token.name), actor)
    return TokenOut.model_validate(token)
