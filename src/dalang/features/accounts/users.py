"""People who sign in with a password."""

import asyncio
from functools import cache
from typing import TYPE_CHECKING

import sqlalchemy as sa

from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, NotFound
from dalang.core.unit_of_work import UnitOfWork
from dalang.features.accounts.events import UserAdded
from dalang.features.accounts.models import Role, User
from dalang.features.accounts.schemas import NewUser, UserOut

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
    raise NotFound(f"No user has the email {email}. Add one with `dalang user add`.")


def has_admin(uow: UnitOfWork) -> bool:
    return bool(uow.session.scalar(sa.select(sa.exists().where(User.role == Role.ADMIN))))


def list_users(uow: UnitOfWork, actor: Actor) -> list[UserOut]:
    actor.require_admin()
    users = uow.session.scalars(sa.select(User).order_by(User.email))
    return [UserOut.model_validate(user) for user in users]


async def add_user(app: App, actor: Actor, new: NewUser, *, first: bool = False) -> UserOut:
    """With `first`, only while there is no admin: of two attempts at once, one fails."""
    actor.require_admin()
    password_hash = await asyncio.to_thread(lambda: _argon2().hash(new.password))

    def insert(uow: UnitOfWork) -> UserOut:
        if first and has_admin(uow):
            raise Conflict("There is an admin already. Add more with `dalang user add`.")
        if user_with_email(uow, new.email):
            raise Conflict(f"A user with the email {new.email} exists already.")
        user = uow.add(
            User(email=new.email, role=new.role, password_hash=password_hash, created_at=uow.now)
        )
        uow.record(UserAdded(user_id=user.id), actor)
        return UserOut.model_validate(user)

    return await app.db.write(insert)


def add_outside_user(uow: UnitOfWork, actor: Actor, user_id: str, email: str) -> User:
    """One whom another application signs in, under its id for them. They have no password."""
    actor.require_admin()
    if user := user_with_email(uow, email) or uow.session.get(User, user_id):
        if (user.id, user.email) != (user_id, email):
            raise Conflict(f"The user {user.email} exists already, with the id {user.id}.")
        return user
    uow.record(UserAdded(user_id=user_id), actor)
    return uow.add(
        User(id=user_id, email=email, role=Role.USER, password_hash="", created_at=uow.now)
    )


async def password_matches(app: App, user: User | None, password: str) -> bool:
    """Takes as long for an unknown user, so the time tells nobody who has an account."""

    def check() -> bool:
        if user is None or not user.password_hash:
            _argon2().hash(password)
            return False
        return _argon2().verify(password, user.password_hash)

    async with app.lock("argon2"):  # each check takes 64 MiB
        return await asyncio.to_thread(check)
