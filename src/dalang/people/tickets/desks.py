"""Each project's choice of where its tickets come from."""

import sqlalchemy as sa

from dalang.base.projects.api import Project, get_project
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.http import public_base_url
from dalang.core.unit_of_work import UnitOfWork
from dalang.people.tickets.events import DeskChanged
from dalang.people.tickets.models import Desk, OnLanding
from dalang.people.tickets.schemas import DeskChange, DeskOut

PAGE_PATH = "/help"


def desks_where(*conditions: sa.ColumnExpressionArgument[bool]) -> sa.Select[Desk]:
    return sa.select(Desk).join(Project).where(Project.removed_at.is_(None), *conditions)


def desk_of(uow: UnitOfWork, project_id: str) -> Desk:
    """One that is not stored yet has everything switched off."""
    return uow.session.get(Desk, project_id) or Desk(
        project_id=project_id,
        help_center=False,
        welcome="",
        github_issues=False,
        label="",
        on_landing=OnLanding.NOTHING,
        autopilot=False,
        last_number=0,
    )


async def list_desks(app: App) -> list[DeskOut]:
    present = sa.select(Project.id).where(Project.removed_at.is_(None)).order_by(Project.id)
    desks = await app.db.read(lambda uow: [desk_of(uow, p) for p in uow.session.scalars(present)])
    return [view(app, desk) for desk in desks]


async def change_desk(app: App, actor: Actor, project_id: str, change: DeskChange) -> DeskOut:
    """For admins only, since it opens a door to the public and writes on GitHub."""

    def store(uow: UnitOfWork) -> Desk:
        desk, given = desk_of(uow, get_project(uow, project_id).id), change.model_dump()
        changed = [name for name, new in given.items() if new not in (None, getattr(desk, name))]
        for name in changed:
            setattr(desk, name, given[name])
        if "label" in changed:
            desk.read_until = None
        if not desk.github_issues:
            desk.problem = None
        uow.record(DeskChanged(project_id=uow.add(desk).project_id, fields=changed), actor)
        return desk

    return view(app, await app.db.write(store))


def help_center_url(app: App, project_id: str) -> str:
    return f"{public_base_url(app)}{PAGE_PATH}/{project_id}"


def view(app: App, desk: Desk) -> DeskOut:
    stored = {name: getattr(desk, name) for name in DeskOut.model_fields if name != "url"}
    is_served = desk.help_center and app.public_url
    return DeskOut(**stored, url=help_center_url(app, desk.project_id) if is_served else None)
