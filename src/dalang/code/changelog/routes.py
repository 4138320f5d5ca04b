from typing import Annotated

from fastapi import Body, Query, Response

from dalang.base.markdown.downloads import Download, as_download
from dalang.code.changelog import material, service
from dalang.code.changelog.schemas import EntryChange, EntryOut, Inputs, NewEntry
from dalang.core.access import allow, by_method, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router

router = Router(tags=["changelog"], access=by_method(Capability.DOCS_READ, Capability.DOCS_WRITE))


@router.get("/projects/{project_id}/changelog/inputs")
@allow(needs(Capability.TASKS_READ, Capability.DOCS_READ))
async def get_changelog_inputs(project_id: str, app: CurrentApp, actor: CurrentActor) -> Inputs:
    return await material.available(app, actor, project_id)


@router.post("/projects/{project_id}/changelog", status_code=202)
@allow(needs(Capability.DOCS_WRITE, Capability.RUNS_SPAWN))
async def write_changelog_entry(
    project_id: str, new: Annotated[NewEntry, Body()], app: CurrentApp, actor: CurrentActor
) -> EntryOut:
    """The entry is `writing` until `changelog.written`. With nothing to work from: 422."""
    return await service.request_entry(app, actor, project_id, new)


@router.get("/changelog")
async def list_changelog_entries(
    response: Response,
    app: CurrentApp,
    actor: CurrentActor,
    paging: CurrentPaging,
    project: str | None = None,
    q: Annotated[str, Query(max_length=200, description="Words in the title or notes.")] = "",
) -> list[EntryOut]:
    return listed(response, await app.db.read(service.list_entries, actor, project, q, paging))


@router.get("/changelog/{entry_id}", response_model=EntryOut)
async def get_changelog_entry(
    entry_id: str, app: CurrentApp, actor: CurrentActor, download: Download = None
) -> EntryOut | Response:
    entry = await app.db.read(service.show_entry, actor, entry_id)
    text = f"# {entry.title}\n\n{entry.body}\n"
    return await as_download(app, download, entry.title, text) or entry


@router.patch("/changelog/{entry_id}")
async def edit_changelog_entry(
    entry_id: str, change: EntryChange, app: CurrentApp, actor: CurrentActor
) -> EntryOut:
    return await app.db.write(service.edit_entry, actor, entry_id, change)


@router.delete("/changelog/{entry_id}")
async def delete_changelog_entry(entry_id: str, app: CurrentApp, actor: CurrentActor) -> EntryOut:
    return await app.db.write(service.delete_entry, actor, entry_id)
