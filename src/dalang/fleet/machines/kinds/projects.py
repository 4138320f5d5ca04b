"""A project's name and base branch travel. Its path, commands and permissions never do."""

from typing import Annotated

import sqlalchemy as sa
from pydantic import Field

from dalang.base.projects.api import (
    Project,
    ProjectAdded,
    ProjectChanged,
    ProjectRenamed,
    Subfolder,
    remove_project,
)
from dalang.core.errors import Conflict
from dalang.core.sync import SYNC, Shared, SyncedKind
from dalang.core.unit_of_work import UnitOfWork
from dalang.core.validation import ONE_LINE, BranchName
from dalang.fleet.machines.models import SyncedRecord, membership

PROJECT_ID = r"[a-z0-9][a-z0-9-]{0,49}"


class SharedProject(Shared):
    name: Annotated[str, Field(max_length=300), ONE_LINE]
    base_branch: BranchName | None
    subfolder: Subfolder | None = None


def _read(uow: UnitOfWork, key: str) -> SharedProject | None:
    project = uow.session.get(Project, key)
    if project is None or project.removed_at:
        return None
    return SharedProject.model_construct(
        name=project.name, base_branch=project.base_branch, subfolder=project.subfolder or None
    )


def _write(uow: UnitOfWork, key: str, shared: SharedProject) -> None:
    nowhere = str(uow.home.root / "not-cloned" / key)
    project = uow.session.get(Project, key)
    is_new = project is None or project.removed_at is not None
    project = project or Project(id=key, path=nowhere, git_dir="", created_at=uow.now)
    project.name, project.base_branch, project.removed_at = shared.name, shared.base_branch, None
    if not project.is_cloned:  # after that it would decide where commands run
        project.subfolder = shared.subfolder or ""
    uow.add(project)
    changed = ProjectChanged(project_id=key, fields=list(SharedProject.model_fields))
    uow.record(ProjectAdded(project_id=key) if is_new else changed, SYNC)


def _delete(uow: UnitOfWork, key: str) -> None:
    remove_project(uow, SYNC, key)


PROJECTS = SyncedKind(
    "project",
    SharedProject,
    lambda uow: uow.session.scalars(sa.select(Project.id)),
    lambda event: event.project_id if event.type.startswith("project.") else None,
    _read,
    _write,
    _delete,
    key_pattern=PROJECT_ID,
)


def refuse_rename(uow: UnitOfWork, renamed: ProjectRenamed) -> None:
    """To the others it would be one project removed, and another added."""
    if membership(uow) or uow.session.get(SyncedRecord, ("project", renamed.before)):
        raise Conflict(f"Other machines know it as {renamed.before}. Change only its --name.")
