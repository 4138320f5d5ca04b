"""Issuing credentials, and telling whose one is."""

from datetime import timedelta

import sqlalchemy as sa

from dalang.core.actors import OWNER, Actor, Capability
from dalang.core.credentials import new_secret, secret_hash
from dalang.core.errors import InvalidInput
from dalang.core.tables import find
from dalang.core.unit_of_work import UnitOfWork
from dalang.features.accounts.events import TokenAdded, TokenRevoked
from dalang.features.accounts.models import Role, Token, TokenKind, User
from dalang.features.accounts.schemas import CapabilityOut, IssuedToken, NewToken, TokenOut
from dalang.features.accounts.users import get_user

_PREFIX = "dlt_"


def issue(
    uow: UnitOfWork,
    kind: TokenKind,
    user_id: str | None,
    *,
    name: str = "",
    lifetime: timedelta | None = None,
    capabilities: list[str] | None = None,
) -> tuple[Token, str]:
    uow.session.execute(sa.delete(Token).where(Token.expires_at < uow.now))
    secret = new_secret(_PREFIX)
    token = Token(
        kind=kind,
        name=name,
        secret_hash=secret_hash(secret),
        user_id=user_id,
        capabilities=capabilities,
        created_at=uow.now,
        expires_at=uow.now + lifetime if lifetime else None,
    )
    return uow.add(token), secret


def valid_token(uow: UnitOfWork, secret: str, *kinds: TokenKind) -> Token | None:
    token = uow.session.scalar(sa.select(Token).where(Token.secret_hash == secret_hash(secret)))
    if token and token.kind in kinds and not (token.expires_at and token.expires_at < uow.now):
        return token
    return None


def authenticate(uow: UnitOfWork, secret: str) -> Actor | None:
    if not secret.startswith(_PREFIX):
        return None
    if not (token := valid_token(uow, secret, TokenKind.SESSION, TokenKind.API)):
        return None
    user = uow.session.get(User, token.user_id) if token.user_id else None
    is_admin = user is None or user.role is Role.ADMIN
    if token.capabilities is not None:
        # A token never reaches further than its user.
        granted = frozenset(map(Capability, token.capabilities if is_admin else ()))
        return Actor("token", token.id, token.name, granted)
    if user is None:
        return OWNER
    return Actor("user", user.id, user.email, is_admin=is_admin, role=user.role.value)


def describe_capabilities() -> list[CapabilityOut]:
    return [
        CapabilityOut(name=each, description=each.description, danger=each.is_danger)
        for each in Capability
    ]


def add_token(uow: UnitOfWork, actor: Actor, new: NewToken) -> IssuedToken:
    actor.require_admin()
    if not new.user and not new.capabilities:
        raise InvalidInput(
            "This token could do nothing. Give it a user (--user), or capabilities (--can): "
            f"{', '.join(Capability)}."
        )
    token, secret = issue(
        uow,
        TokenKind.API,
        get_user(uow, new.user).id if new.user else None,
        name=new.name,
        capabilities=sorted({capability.value for capability in new.capabilities}) or None,
    )
    uow.record(TokenAdded(token_id=token.id), actor)
    return IssuedToken(**TokenOut.model_validate(token).model_dump(), token=secret)


def list_tokens(uow: UnitOfWork, actor: Actor) -> list[TokenOut]:
    actor.require_admin()
    query = sa.select(Token).where(Token.kind == TokenKind.API).order_by(Token.created_at)
    return [TokenOut.model_validate(token) for token in uow.session.scalars(query)]


def revoke_token(uow: UnitOfWork, actor: Actor, token_id: str) -> TokenOut:
    actor.require_admin()
    token = find(uow.session, Token, token_id, Token.kind == TokenKind.API)
    uow.session.delete(token)
    uow.record(TokenRevoked(token_id=token.id), actor)
    return TokenOut.model_validate(token)
