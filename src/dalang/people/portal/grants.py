"""Who may see which project. Every route of a client begins here."""

import sqlalchemy as sa

from dalang.base.accounts.api import Role, get_user
from dalang.base.projects.api import Project, ProjectRemoved, get_project
from dalang.core.actors import SYSTEM, Actor
from dalang.core.errors import Conflict, Forbidden, NotFound
from dalang.core.unit_of_work import UnitOfWork
from dalang.people.portal.events import GrantChanged
from dalang.people.portal.models import Grant


def require_client(actor: Actor) -> None:
    if actor.role != "client":
        raise Forbidden("The portal is for someone with the role client.")


def granted_to(user_id: str | None) -> sa.Select[Project]:
    return sa.select(Project).join(Grant).where(Grant.user_id == user_id).order_by(Project.name)


def granted_project(uow: UnitOfWork, actor: Actor, project_id: str) -> Project:
    """By its whole id, and one that exists is refused in the same words as one that does not."""
    require_client(actor)
    if project := uow.session.scalar(granted_to(actor.id).where(Project.id == project_id)):
        return project
    raise NotFound("There is no such project.", code="project_not_found")


def grants_of(uow: UnitOfWork, project_id: str) -> list[Grant]:
    query = sa.select(Grant).filter_by(project_id=project_id).order_by(Grant.created_at)
    return list(uow.session.scalars(query))


def grant(uow: UnitOfWork, actor: Actor, project: str, email: str) -> Project:
    """Granting twice changes nothing."""
    found, user = get_project(uow, project), get_user(uow, email.strip().lower())
    if user.role is not Role.CLIENT:
        raise Conflict(
            f"{user.email} has the role {user.role}, and the portal is for clients.",
            code="not_a_client",
        )
    if all(each.user_id != user.id for each in grants_of(uow, found.id)):
        _record(
            uow, actor, uow.add(Grant(user=user, project_id=found.id, created_at=uow.now)), True
        )
    return found


def revoke(uow: UnitOfWork, actor: Actor, project: str, email: str) -> Project:
    found, user = get_project(uow, project), get_user(uow, email.strip().lower())
    held = next((each for each in grants_of(uow, found.id) if each.user_id == user.id), None)
    if held is None:
        raise NotFound(f"{user.email} has no grant for {found.name}.", code="grant_not_found")
    uow.session.delete(held)
    _record(uow, actor, held, False)
    return found


def on_project_removed(uow: UnitOfWork, event: ProjectRemoved) -> None:
    """A project that is added again gets its history back, but not its audience."""
    for held in grants_of(uow, event.project_id or ""):
        uow.session.delete(held)
        _record(uow, SYSTEM, held, False)


def _record(uow: UnitOfWork, actor: Actor, held: Grant, granted: bool) -> None:
    event = GrantChanged(
        project_id=held.project_id, user_id=held.user_id, email=held.user.email, granted=granted
    )
    uow.record(event, actor)
