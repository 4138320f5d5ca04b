"""A project's library: what its checkout holds now."""

import asyncio
from pathlib import Path

from dalang.base.markdown.api import is_markdown
from dalang.base.projects.api import Project, ProjectChanged, get_project, tip_of
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, InvalidInput, NotFound
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.system.git_files import FileContent, inside_path, read_in
from dalang.work.docs import coverage, search_index, shelf
from dalang.work.docs.models import DocsIndex
from dalang.work.docs.schemas import CoverageOut, DocEntry, IndexOut


async def files_of(project: Project, *under: str) -> list[str]:
    if not Path(project.path).is_dir():
        await tip_of(project)  # which says what to do about it
    if project.path == project.git_dir:
        raise Conflict(
            f"{project.path} is a bare repository, and docs are read from a checkout.",
            code="no_checkout",
        )
    return await project.git.fields(*shelf.LISTING, "--", *under)


async def _readable(app: App, project_id: str) -> Project:
    return await app.db.read(get_project, project_id)


async def list_docs(app: App, project_id: str, query: str, paging: Paging) -> Page[DocEntry]:
    project = await _readable(app, project_id)
    documents = await asyncio.to_thread(shelf.documents_among, await files_of(project))
    found = await asyncio.to_thread(search_index.search, Path(project.path), documents, query)
    return Page(found[paging.offset :][: paging.limit], len(found))


async def read_listed(app: App, project_id: str, path: str) -> FileContent:
    """An ignored file is none of the library's business, whatever it is called."""
    project = await _readable(app, project_id)
    if path not in await files_of(project, path):
        raise NotFound(f"Project {project.id} has no file {path[:200]!r}.", code="file_not_found")
    return await asyncio.to_thread(read_in, Path(project.path), path)


def document_path(typed: str) -> str:
    if not is_markdown(path := inside_path(typed)):
        raise InvalidInput(f"{typed[:200]!r} is not the path of a Markdown file.")
    return path


async def measure(app: App, project_id: str) -> CoverageOut:
    project = await _readable(app, project_id)
    index, files = await app.db.read(chosen_index, project.id), await files_of(project)
    found = await asyncio.to_thread(
        coverage.measure, Path(project.path), files, index, app.resource(known_links)
    )
    return CoverageOut.model_validate(found)


def known_links(_: App) -> coverage.KnownLinks:
    return {}


def chosen_index(uow: UnitOfWork, project_id: str) -> str | None:
    row = uow.session.get(DocsIndex, project_id)
    return row.path if row else None


def show_index(uow: UnitOfWork, project_id: str) -> IndexOut:
    return IndexOut(chosen=chosen_index(uow, get_project(uow, project_id).id))


def choose_index(uow: UnitOfWork, actor: Actor, project_id: str, typed: str | None) -> IndexOut:
    """It need not exist yet: a job may be about to write it."""
    project, path = get_project(uow, project_id), document_path(typed) if typed else None
    if path:
        uow.session.merge(DocsIndex(project_id=project.id, path=path))
    elif row := uow.session.get(DocsIndex, project.id):
        uow.session.delete(row)
    uow.record(ProjectChanged(project_id=project.id, fields=["docs_index"]), actor)
    return IndexOut(chosen=path)
