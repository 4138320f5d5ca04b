from typing import Annotated

from fastapi import Body, Query, Response

from dalang.base.markdown.api import Download, as_download
from dalang.code.changelog import material, service
from dalang.code.changelog.schemas import EntryOut, NewEntry
from dalang.core.access import allow, by_method, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router

router = Router(tags=["changelog"], access=by_method(Capability.DOCS_READ, Capability.DOCS_WRITE))


router.serve(
    "GET /projects/{project_id}/changelog/inputs",
    material.available,
    name="get_changelog_inputs",
    access=needs(Capability.TASKS_READ, Capability.DOCS_READ),
)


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
    paging: CurrentPaging,
    project: str | None = None,
    q: Annotated[str, Query(max_length=200, description="Words in the title or notes.")] = "",
) -> list[EntryOut]:
    return listed(response, await app.db.read(service.list_entries, project, q, paging))


@router.get("/changelog/{entry_id}", response_model=EntryOut)
async def get_changelog_entry(
    entry_id: str, app: CurrentApp, download: Download = None
) -> EntryOut | Response:
    entry = await app.db.read(service.show_entry, entry_id)
    text = f"# {entry.title}\n\n{entry.body}\n"
    return await as_download(app, download, entry.title, text) or entry


router.serve("PATCH /changelog/{entry_id}", service.edit_entry, name="edit_changelog_entry")
router.serve("DELETE /changelog/{entry_id}", service.delete_entry, name="delete_changelog_entry")
