from pathlib import PurePosixPath
from typing import Annotated

from fastapi import Query, Response

from dalang.base.markdown.api import Download, as_download
from dalang.core.access import RUN, allow, by_method, needs
from dalang.core.actors import Capability
from dalang.core.app import App
from dalang.core.errors import Conflict, InvalidInput
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router
from dalang.core.validation import TEXT
from dalang.system.git_files import FileContent, inside_path
from dalang.work.docs import of_tasks, service
from dalang.work.docs.schemas import (
    DocEntry,
    DocOut,
    IndexChoice,
    IndexOut,
    PathQuery,
)

router = Router(tags=["docs"], access=by_method(Capability.DOCS_READ, Capability.DOCS_WRITE))

_IMAGES = {f".{kind}": kind for kind in ("png", "jpeg", "gif", "webp", "avif")}
_IMAGES |= {".jpg": "jpeg", ".svg": "svg+xml"}
# An SVG that is opened by itself is a page, and must not be one of ours.
_INERT = {
    "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'",
    "Content-Disposition": "attachment",
}


@router.get("/projects/{project_id}/docs")
async def list_docs(
    project_id: str,
    app: CurrentApp,
    paging: CurrentPaging,
    response: Response,
    q: Annotated[str, Query(max_length=200, description='Words and "phrases".'), TEXT] = "",
) -> list[DocEntry]:
    """The Markdown files of the project's checkout; with `q`, those that match, the best first."""
    return listed(response, await service.list_docs(app, project_id, q, paging))


@router.get("/projects/{project_id}/docs/file", response_model=DocOut)
async def get_doc(
    project_id: str,
    path: PathQuery,
    app: CurrentApp,
    download: Download = None,
) -> DocOut | Response:
    file = await service.read_listed(app, project_id, service.document_path(path))
    return await _shown(app, file, download)


@router.get("/projects/{project_id}/docs/image", response_class=Response)
async def get_doc_image(project_id: str, path: PathQuery, app: CurrentApp) -> Response:
    """An image of the checkout, for the documents that show it."""
    if not (kind := _IMAGES.get(PurePosixPath(path).suffix.lower())):
        raise InvalidInput(f"An image's name ends in one of {', '.join(_IMAGES)}.")
    file = await service.read_listed(app, project_id, inside_path(path))
    if not file.content:
        raise Conflict(file.notice or "The image is empty.")
    return Response(file.content, media_type=f"image/{kind}", headers=_INERT)


router.serve(
    "GET /projects/{project_id}/docs/coverage",
    service.measure,
    name="get_docs_coverage",
    description="Which documents can be reached from the index by following links.",
)
router.serve("GET /projects/{project_id}/docs/index", service.show_index, name="get_docs_index")


@router.put("/projects/{project_id}/docs/index")
async def choose_docs_index(
    project_id: str, choice: IndexChoice, app: CurrentApp, actor: CurrentActor
) -> IndexOut:
    return await app.db.write(service.choose_index, actor, project_id, choice.path)


router.serve(
    "GET /tasks/{task_id}/docs",
    of_tasks.list_docs,
    name="list_task_docs",
    access=needs(Capability.TASKS_READ) | RUN,
    description="The documents that it added or changed, committed or not, and those that its "
    "text names.",
)


@router.get("/tasks/{task_id}/docs/file", response_model=DocOut)
@allow(needs(Capability.TASKS_READ) | RUN)
async def get_task_doc(
    task_id: str, path: PathQuery, app: CurrentApp, actor: CurrentActor, download: Download = None
) -> DocOut | Response:
    file = await of_tasks.read_file(app, actor, task_id, service.document_path(path))
    return await _shown(app, file, download)


async def _shown(app: App, file: FileContent, download: str | None) -> DocOut | Response:
    if file.text is None and download in ("md", "pdf"):
        raise Conflict(f"{file.path} cannot be downloaded. {file.notice}")
    shown = DocOut.model_validate(file)
    return await as_download(app, download, file.path, file.text or "") or shown
