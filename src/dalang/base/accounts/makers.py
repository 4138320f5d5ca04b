"""Every credential records who made it, and stops when they are no admin any more.

It also records the token that it was made with, and stops when that is revoked.
A stopped one stays in its list, which says why, so that whoever takes over sees what to replace.
"""

from collections.abc import Callable, Sequence

import sqlalchemy as sa

from dalang.base.accounts.events import TokenRevoked, UserChanged, UserRemoved
from dalang.base.accounts.models import Made, Role, Token, TokenKind, User
from dalang.base.notifications.api import Level, notify
from dalang.core.actors import Actor
from dalang.core.tables import new_id
from dalang.core.unit_of_work import UnitOfWork

_MOST_NAMED = 20


def makers_of(actor: Actor) -> dict[str, str]:
    """For `Made.makers`."""
    own = {actor.id: actor.name} if actor.kind == "user" else {}
    return own | (actor.credential.makers if actor.credential else {})


def tokens_of(actor: Actor) -> dict[str, str]:
    """For `Made.made_with`."""
    return actor.credential.made_with if actor.credential else {}


def record_maker(made: Made, actor: Actor) -> None:
    made.makers, made.made_with = makers_of(actor), tokens_of(actor)


def why_stopped(uow: UnitOfWork, made: Made) -> str | None:
    for place, (user_id, email) in enumerate((made.makers or {}).items()):
        if fate := _fate(uow.session.get(User, user_id)):
            how = "with a token from" if place else "by"
            return f"It was made {how} {email}, who {fate}."
    for token_id, name in (made.made_with or {}).items():
        if uow.session.get(Token, token_id) is None:
            return f"It was made with the token {name}, which was revoked."
    return None


def _fate(user: User | None) -> str | None:
    if user is None:
        return "was removed"
    if user.disabled:
        return "is disabled"
    return None if user.role is Role.ADMIN else "is no longer an admin"


def tell_what_stopped(uow: UnitOfWork, event: UserChanged | UserRemoved) -> None:
    """Programs and machines that others rely on may be among it."""
    if isinstance(event, UserChanged) and not (
        {"role", "disabled"} & {*event.fields} and _fate(uow.session.get(User, event.user_id))
    ):
        return
    _tell(uow, f"What {event.email} made", lambda made: event.user_id in (made.makers or {}))


def tell_what_a_token_made(uow: UnitOfWork, event: TokenRevoked) -> None:
    what = f"What was made with the token {event.name}"
    _tell(uow, what, lambda made: event.token_id in (made.made_with or {}))


def _tell(uow: UnitOfWork, what: str, has_stopped: Callable[[Made], bool]) -> None:
    names = [
        name
        for kind in Made.__subclasses__()
        for made in uow.session.scalars(sa.select(kind))
        if has_stopped(made) and (name := made.describe())
    ]
    if names:
        body = f"Replace or take over those that are still needed: {_listed(names)}."
        notify(uow, new_id(), Level.WARNING, f"{what} has stopped", body)


def tell_of_promoted_tokens(uow: UnitOfWork, event: UserChanged) -> None:
    """They may be in programs that were never meant to have an admin's reach."""
    if "role" not in event.fields or event.role is not Role.ADMIN:
        return
    theirs = sa.select(Token.name).where(
        Token.user_id == event.user_id,
        Token.kind == TokenKind.API,
        Token.expires_at.is_(None) | (Token.expires_at > uow.now),
    )
    if names := uow.session.scalars(theirs.order_by(Token.created_at)).all():
        title = f"The tokens of {event.email} are now an admin's"
        notify(
            uow, new_id(), Level.WARNING, title, f"Revoke any that should not be: {_listed(names)}."
        )


def _listed(names: Sequence[str]) -> str:
    more = f", and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
    return ", ".join(names[:_MOST_NAMED]) + more
