"""What was kept of removed worktrees: telling of it, listing it, handing it out, and its expiry."""

import asyncio
import os
import tarfile
from datetime import datetime, timedelta
from pathlib import Path

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.core.actors import SYSTEM, Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, NotFound
from dalang.core.tables import new_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.worktrees.api import (
    FilesKept,
    Kept,
    all_kept,
    is_by_product,
    is_source_like,
    load,
    lock_of,
    throw_away,
)
from dalang.system.git import name_some
from dalang.work.storage.events import KeptFilesForgotten
from dalang.work.storage.schemas import KeptFiles
from dalang.work.storage.settings import RetentionSettings
from dalang.work.tasks.api import Stage, Task, get_task

#: A download is packed here first.
DOWNLOAD_PREFIX = "kept-"


def tell(uow: UnitOfWork, event: FilesKept) -> None:
    """Logs and build output are listed, but interrupt nobody."""
    if (kept := load(uow.home, event.kept_id)) is None:
        return
    written = [path for path in kept.paths if path.endswith("/") or not is_by_product(path)]
    provided = {*kept.copies, *kept.made} - {*kept.unignored}
    source = [p for p in written if p.endswith("/") or (is_source_like(p) and p not in provided)]
    task = uow.session.get(Task, kept.task_id) if kept.task_id else None
    remedy = f"To get them back: dalang storage kept {kept.id} --to FOLDER"
    if source and task and task.is_landed:
        title = "Some files did not land with their task"
        body = f"No commit holds {name_some(source)}. They were kept. {remedy}"
        notify(uow, f"files kept:{kept.id}", Level.WARNING, title, body, about=event)
    elif written:
        title = "Files of a removed worktree were kept"
        body = f"No snapshot holds {name_some(written)}. {remedy}"
        notify(uow, f"files kept:{kept.id}", Level.INFO, title, body, about=event)


async def list_kept(app: App, task: str | None = None) -> list[KeptFiles]:
    found = await asyncio.to_thread(all_kept, app.home)
    days = app.settings.of(RetentionSettings).kept_days

    def describe(uow: UnitOfWork) -> list[KeptFiles]:
        only = get_task(uow, task, even_deleted=True).id if task else None
        shown = [kept for kept in found if only in (None, kept.task_id)]
        query = sa.select(Task.id, Task.title).where(Task.id.in_({k.task_id for k in shown}))
        titles = {row.id: row.title for row in uow.session.execute(query)}
        return [
            KeptFiles(
                **kept.model_dump(include=set(KeptFiles.model_fields)),
                title=titles.get(kept.task_id, kept.worktree_id),
                folder=str(kept.files(app.home)),
                expires_at=kept.kept_at + timedelta(days=days) if days else None,
            )
            for kept in shown
        ]

    return await app.db.read(describe)


def _find(app: App, kept_id: str) -> Kept:
    if kept_id in os.listdir(app.home.kept) and (kept := load(app.home, kept_id)):
        return kept
    raise NotFound(
        f"No files are kept as {kept_id[:64]!r}. `dalang storage kept` lists those that are.",
        code="kept_files_not_found",
    )


async def pack_for_download(app: App, kept_id: str) -> Path:
    """The caller deletes the file. Ignored files are where secrets are, so no agent may ask."""
    kept, file = _find(app, kept_id), app.home.scratch / f"{DOWNLOAD_PREFIX}{new_id()}"

    def pack() -> None:
        with tarfile.open(file, "x:gz", compresslevel=1) as packed:
            packed.add(kept.files(app.home), kept.id)

    try:
        await asyncio.to_thread(pack)
    except OSError as error:
        file.unlink(missing_ok=True)
        message = f"Could not pack the files: {error.strerror}. Copy {kept.files(app.home)}."
        raise Conflict(message) from error
    return file


async def forget(app: App, actor: Actor, kept_id: str) -> None:
    await _forget(app, _find(app, kept_id), actor)


async def _forget(app: App, kept: Kept, by: Actor) -> None:
    async with lock_of(app, kept.worktree_id):
        throw_away(app, kept.folder(app.home))
    event = KeptFilesForgotten(kept_id=kept.id, task_id=kept.task_id, project_id=kept.project_id)
    await app.db.write(lambda uow: uow.record(event, by))


async def expire(app: App, before: datetime) -> None:
    """Those of a task that is not over stay, as its worktree would."""
    old = [kept for kept in await asyncio.to_thread(all_kept, app.home) if kept.kept_at < before]
    query = sa.select(Task.id).where(
        Task.id.in_({kept.task_id for kept in old}),
        Task.stage.not_in((Stage.DONE, Stage.CANCELLED)),
        Task.deleted_at.is_(None),
    )
    unfinished = await app.db.read(lambda uow: set(uow.session.scalars(query)))
    for kept in old:
        if kept.task_id not in unfinished:
            await _forget(app, kept, SYSTEM)
