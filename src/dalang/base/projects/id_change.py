"""Giving a project another id, with all that belongs to it."""

import sqlalchemy as sa

from dalang.base.projects.events import ProjectRenamed
from dalang.base.projects.models import Project
from dalang.base.projects.schemas import ProjectOut
from dalang.base.projects.service import get_project
from dalang.core.actors import Actor
from dalang.core.errors import Conflict
from dalang.core.events import EventRow
from dalang.core.tables import Base
from dalang.core.unit_of_work import UnitOfWork


def rename_project(uow: UnitOfWork, actor: Actor, project_id: str, new_id: str) -> ProjectOut:
    """Its worktrees stay where they are, and earlier events keep the id that they were given."""
    before = get_project(uow, project_id).id
    if new_id != before:
        if taken := uow.session.get(Project, new_id):
            whose = "the removed project" if taken.removed_at else "the project"
            raise Conflict(
                f"{new_id} is the id of {whose} at {taken.path}. Choose another.",
                code="project_exists",
            )
        _move_rows(uow, before, new_id)
        uow.record(ProjectRenamed(project_id=new_id, before=before), actor)
    return ProjectOut.model_validate(uow.session.get_one(Project, new_id))


def _move_rows(uow: UnitOfWork, before: str, after: str) -> None:
    connection = uow.session.connection()
    connection.exec_driver_sql("PRAGMA defer_foreign_keys = ON")  # until this commits
    connection.execute(sa.update(Project).where(Project.id == before).values(id=after))
    # Not every such column is a foreign key: a bill outlives what it was for.
    for table in Base.metadata.tables.values():
        if "project_id" in table.c and table.name != EventRow.__tablename__:
            ours = table.update().where(table.c.project_id == before)
            connection.execute(ours.values(project_id=after))
    uow.session.expunge_all()
