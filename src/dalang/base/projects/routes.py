from typing import Annotated

from fastapi import Query

from dalang.base.projects import environment, folders, renaming, service
from dalang.base.projects.schemas import (
    Acceptance,
    EnvironmentOut,
    NewProject,
    ProjectChange,
    ProjectDetail,
    ProjectOut,
    Proposal,
    Renaming,
    RepositoryInfo,
    Shell,
    ShellOutcome,
)
from dalang.core.access import ADMIN, allow, by_method, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.core.validation import TEXT

router = Router(
    tags=["projects"], access=by_method(Capability.PROJECTS_READ, Capability.PROJECTS_WRITE)
)


@router.get("/repository")
async def identify_repository(
    path: Annotated[str, Query(max_length=4096), TEXT], app: CurrentApp, actor: CurrentActor
) -> RepositoryInfo:
    """The repository that a folder belongs to, and its project if it has one."""
    return await service.identify(app, actor, path)


@router.get("/repository/proposal")
@allow(needs(Capability.PROJECTS_WRITE))
async def propose_commands(
    path: Annotated[str, Query(max_length=4096), TEXT],
    app: CurrentApp,
    actor: CurrentActor,
    search_path: Annotated[str, Query(max_length=32_000), TEXT] = "",
    has_verify: bool = False,
) -> Proposal:
    """Commands for a repository that is about to be added; none for any other folder.

    `has_verify` says that the caller has a test command, and so the Python packages that it needs.
    """
    return await service.propose(app, actor, path, search_path, has_verify)


@router.get("/folders")
@allow(ADMIN)
async def list_folders(
    inside: Annotated[str, Query(max_length=4096), TEXT], actor: CurrentActor
) -> list[str]:
    """The names of the first 1,000 folders in one of the server's, less the hidden ones."""
    return await folders.list_folders(actor, inside)


@router.get("/projects")
async def list_projects(app: CurrentApp, actor: CurrentActor) -> list[ProjectOut]:
    return await app.db.read(service.list_projects, actor)


@router.post("/projects", status_code=201)
async def add_project(new: NewProject, app: CurrentApp, actor: CurrentActor) -> ProjectDetail:
    return await service.add_project(app, actor, new)


@router.get("/projects/{project_id}")
async def get_project(project_id: str, app: CurrentApp, actor: CurrentActor) -> ProjectDetail:
    return await service.show_project(app, actor, project_id)


@router.patch("/projects/{project_id}")
async def change_project(
    project_id: str, change: ProjectChange, app: CurrentApp, actor: CurrentActor
) -> ProjectDetail:
    return await service.change_project(app, actor, project_id, change)


@router.post("/projects/{project_id}/accept")
@allow(needs(Capability.PROJECTS_WRITE, Capability.RUNS_SPAWN))
async def accept_project_commands(
    project_id: str, seen: Acceptance, app: CurrentApp, actor: CurrentActor
) -> ProjectDetail:
    return await service.accept_commands(app, actor, project_id, seen)


@router.get("/projects/{project_id}/environment")
async def get_project_environment(
    project_id: str, app: CurrentApp, actor: CurrentActor
) -> EnvironmentOut:
    """The names of the variables that its agents and commands get."""
    return await app.db.read(environment.show_environment, actor, project_id)


@router.put("/projects/{project_id}/environment")
@allow(needs(Capability.PROJECTS_WRITE, Capability.RUNS_SPAWN))
async def offer_project_environment(
    project_id: str, shell: Shell, app: CurrentApp, actor: CurrentActor
) -> ShellOutcome:
    """Give it a shell's variables. Those from another repository's folder are not taken."""
    return await environment.offer_shell(app, actor, project_id, shell)


@router.delete("/projects/{project_id}/environment")
@allow(needs(Capability.PROJECTS_WRITE, Capability.RUNS_SPAWN))
async def forget_project_environment(
    project_id: str, app: CurrentApp, actor: CurrentActor
) -> EnvironmentOut:
    """Delete the shell's variables. It has the server's again."""
    return await app.db.write(environment.forget_shell, actor, project_id)


@router.post("/projects/{project_id}/rename")
async def rename_project(
    project_id: str, new: Renaming, app: CurrentApp, actor: CurrentActor
) -> ProjectOut:
    """Change its id. To change what it is called, set its `name`."""
    return await app.db.write(renaming.rename_project, actor, project_id, new.id)


@router.delete("/projects/{project_id}")
async def remove_project(project_id: str, app: CurrentApp, actor: CurrentActor) -> ProjectOut:
    return await app.db.write(service.remove_project, actor, project_id)
