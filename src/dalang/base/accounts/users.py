"""People who sign in with a password."""

import asyncio
from functools import cache
from typing import TYPE_CHECKING

import sqlalchemy as sa

from dalang.base.accounts.events import UserAdded, UserChanged, UserRemoved
from dalang.base.accounts.models import Role, Token, TokenKind, User
from dalang.base.accounts.schemas import NewUser, UserChange, UserOut
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, NotFound
from dalang.core.tables import find
from dalang.core.unit_of_work import UnitOfWork

if TYPE_CHECKING:
    from pwdlib import PasswordHash


@cache
def _argon2() -> "PasswordHash":
    from pwdlib import PasswordHash

    return PasswordHash.recommended()


def user_with_email(uow: UnitOfWork, email: str) -> User | None:
    return uow.session.scalar(sa.select(User).where(User.email == email))


def get_user(uow: UnitOfWork, email: str) -> User:
    if user := user_with_email(uow, email):
        return user
    raise NotFound(f"No user has the email {email[:254]}. Add one with `dalang user add`.")


def _named(uow: UnitOfWork, id_or_email: str) -> User:
    if "@" in id_or_email:
        return uow.session.get(User, id_or_email) or get_user(uow, id_or_email.strip().lower())
    return uow.session.get(User, id_or_email) or find(uow.session, User, id_or_email)


def actor_of(user: User) -> Actor:
    is_admin = user.role is Role.ADMIN
    return Actor("user", user.id, user.email, is_admin=is_admin, role=user.role.value)


def has_admin(uow: UnitOfWork, *where: sa.ColumnElement[bool]) -> bool:
    """One who can sign in."""
    able = sa.exists().where(
        User.role == Role.ADMIN, ~User.disabled, User.password_hash != "", *where
    )
    return bool(uow.session.scalar(sa.select(able)))


def list_users(uow: UnitOfWork) -> list[UserOut]:
    users = uow.session.scalars(sa.select(User).order_by(User.email))
    return [UserOut.model_validate(user) for user in users]


async def add_user(app: App, actor: Actor, new: NewUser, *, first: bool = False) -> UserOut:
    """With `first`, only while there is no admin: of two attempts at once, one fails."""
    password_hash = await hashed(app, new.password)

    def insert(uow: UnitOfWork) -> UserOut:
        if first and has_admin(uow):
            raise Conflict("There is an admin already. Add more with `dalang user add`.")
        return UserOut.model_validate(add_login(uow, actor, new.email, new.role, password_hash))

    return await app.db.write(insert)


def add_login(uow: UnitOfWork, actor: Actor, email: str, role: Role, password_hash: str) -> User:
    if user_with_email(uow, email):
        raise Conflict(f"A user with the email {email} exists already.")
    user = uow.add(User(email=email, role=role, password_hash=password_hash, created_at=uow.now))
    uow.record(UserAdded(user_id=user.id, email=user.email, role=user.role), actor)
    return user


def add_outside_user(uow: UnitOfWork, actor: Actor, user_id: str, email: str) -> User:
    """One whom another application signs in, under its id for them. They have no password."""
    if user := user_with_email(uow, email) or uow.session.get(User, user_id):
        if (user.id, user.email) != (user_id, email):
            raise Conflict(f"The user {user.email} exists already, with the id {user.id}.")
        return user
    uow.record(UserAdded(user_id=user_id, email=email, role=Role.USER), actor)
    return uow.add(
        User(id=user_id, email=email, role=Role.USER, password_hash="", created_at=uow.now)
    )


async def change_user(app: App, actor: Actor, user: str, change: UserChange) -> UserOut:
    password_hash = change.password and await hashed(app, change.password)
    return await app.db.write(
        lambda uow: apply_change(uow, actor, _named(uow, user), change, password_hash)
    )


def apply_change(
    uow: UnitOfWork, actor: Actor, user: User, change: UserChange, password_hash: str | None
) -> UserOut:
    if change.disabled or change.role not in (None, Role.ADMIN):
        _keep_an_admin(uow, user)
    fields = []
    if change.role not in (None, user.role):
        user.role = change.role or user.role
        fields.append("role")
    if change.disabled not in (None, user.disabled):
        user.disabled = bool(change.disabled)
        fields.append("disabled")
    if password_hash:
        user.password_hash = password_hash
        fields.append("password")
    if password_hash or user.disabled:
        own = actor.credential.token_id if actor.credential and not user.disabled else None
        logins = sa.delete(Token).where(Token.user_id == user.id, Token.kind != TokenKind.API)
        uow.session.execute(logins.where(Token.id.is_distinct_from(own)))
    if fields:
        changed = UserChanged(
            user_id=user.id, email=user.email, role=user.role, disabled=user.disabled, fields=fields
        )
        uow.record(changed, actor)
    return UserOut.model_validate(user)


def remove_user(uow: UnitOfWork, actor: Actor, id_or_email: str) -> UserOut:
    """Their sessions, tokens, assistant, uploads and job applications go with them.

    Whatever else they made stops.
    """
    _keep_an_admin(uow, user := _named(uow, id_or_email))
    uow.record(UserRemoved(user_id=user.id, email=user.email), actor)
    uow.session.delete(user)
    return UserOut.model_validate(user)


def _keep_an_admin(uow: UnitOfWork, leaving: User) -> None:
    if has_admin(uow, User.id == leaving.id) and not has_admin(uow, User.id != leaving.id):
        raise Conflict(
            f"{leaving.email} is the last admin who can sign in. Add another first: "
            "`dalang user add EMAIL --role admin`",
            code="last_admin",
        )


async def hashed(app: App, password: str) -> str:
    async with app.lock("argon2"):
        return await asyncio.to_thread(lambda: _argon2().hash(password))


async def password_matches(app: App, user: User | None, password: str) -> bool:
    """Takes as long for an unknown user, so the time tells nobody who has an account."""

    def check() -> bool:
        if user is None or not user.password_hash:
            _argon2().hash(password)
            return False
        return _argon2().verify(password, user.password_hash)

    async with app.lock("argon2"):  # each check takes 64 MiB
        return await asyncio.to_thread(check)
