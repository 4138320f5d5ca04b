"""Every credential records who made it, and stops when they are no admin any more.

A stopped one stays in its list, which says why, so that whoever takes over sees what to replace.
"""

import sqlalchemy as sa

from dalang.core.actors import Actor
from dalang.core.tables import new_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.features.accounts.events import UserChanged, UserRemoved
from dalang.features.accounts.models import Made, Role, User
from dalang.features.notifications.models import Level
from dalang.features.notifications.service import notify

_MOST_NAMED = 20


def makers_of(actor: Actor) -> dict[str, str]:
    """For `Made.makers`."""
    own = {actor.id: actor.name} if actor.kind == "user" else {}
    return own | (actor.credential.makers if actor.credential else {})


def why_stopped(uow: UnitOfWork, made: Made) -> str | None:
    for place, (user_id, email) in enumerate((made.makers or {}).items()):
        if fate := _fate(uow.session.get(User, user_id)):
            how = "with a token from" if place else "by"
            return f"It was made {how} {email}, who {fate}."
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
    names = [
        name
        for kind in Made.__subclasses__()
        for made in uow.session.scalars(sa.select(kind))
        if event.user_id in (made.makers or {}) and (name := made.describe())
    ]
    if names:
        more = f", and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
        body = f"Replace those that are still needed: {', '.join(names[:_MOST_NAMED])}{more}."
        notify(uow, new_id(), Level.WARNING, f"What {event.email} made has stopped", body)
