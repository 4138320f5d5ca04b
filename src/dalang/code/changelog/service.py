"""Asking for an entry, and finding it again."""

import sqlalchemy as sa

from dalang.base.projects.api import get_project
from dalang.code.changelog.events import EntryDeleted, EntryEdited, EntryRequested
from dalang.code.changelog.material import gather
from dalang.code.changelog.models import Entry, EntrySource
from dalang.code.changelog.schemas import EntryChange, EntryOut, NewEntry
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.tables import find
from dalang.core.unit_of_work import Page, Paging, UnitOfWork


async def request_entry(app: App, actor: Actor, project_id: str, new: NewEntry) -> EntryOut:
    project = await app.db.read(get_project, project_id)
    material = await gather(app, project, new)

    def add(uow: UnitOfWork) -> EntryOut:
        entry = Entry(
            project_id=project.id,
            source=EntrySource(new.source),
            title=material.title,
            scope=material.scope,
            changes=material.changes,
            searchable=material.title.casefold(),
            created_at=uow.now,
        )
        uow.record(EntryRequested(entry_id=uow.add(entry).id, project_id=project.id), actor)
        return EntryOut.model_validate(entry)

    return await app.db.write(add)


def list_entries(
    uow: UnitOfWork, project: str | None, search: str, paging: Paging
) -> Page[EntryOut]:
    has_words = (sa.func.instr(Entry.searchable, word) > 0 for word in search.casefold().split())
    query = sa.select(Entry).where(*has_words).order_by(Entry.created_at.desc())
    if project:
        query = query.where(Entry.project_id == get_project(uow, project).id)
    return uow.page(query, paging).map(EntryOut.model_validate)


def show_entry(uow: UnitOfWork, entry_id: str) -> EntryOut:
    return EntryOut.model_validate(find(uow.session, Entry, entry_id))


def edit_entry(uow: UnitOfWork, actor: Actor, entry_id: str, change: EntryChange) -> EntryOut:
    entry = find(uow.session, Entry, entry_id)
    if entry.writing:
        raise Conflict(f"Entry {entry.id} is still being written. Edit it once that has ended.")
    entry.title = change.title or entry.title
    if change.body and (body := change.body.replace("\r\n", "\n").strip()) != entry.body:
        entry.body, entry.warning = body, None  # it is no longer the plain list
    entry.searchable = f"{entry.title}\n{entry.body}".casefold()
    uow.record(EntryEdited(entry_id=entry.id, project_id=entry.project_id), actor)
    return EntryOut.model_validate(entry)


def delete_entry(uow: UnitOfWork, actor: Actor, entry_id: str) -> EntryOut:
    entry = find(uow.session, Entry, entry_id)
    uow.session.delete(entry)
    uow.record(EntryDeleted(entry_id=entry.id, project_id=entry.project_id), actor)
    return EntryOut.model_validate(entry)
