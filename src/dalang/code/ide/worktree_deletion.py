"""Deleting worktrees now, by the same steps as any other removal, and saying how each went."""

import asyncio
import os
from pathlib import Path

import sqlalchemy as sa

from dalang.base.projects.api import Project
from dalang.code.ide.access import operable_project
from dalang.code.ide.branch_deletion import delete_branch
from dalang.code.ide.schemas import BranchResult, WorktreeDeletion, WorktreeOut, WorktreeResult
from dalang.code.ide.worktrees import survey
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, DalangError
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import IS_ACTIVE, Run, RunStatus, Wanted, request_end
from dalang.runs.worktrees.api import (
    Worktree,
    WorktreeEvent,
    forget_checkout,
    get_worktree,
    request_removal,
)
from dalang.work.storage.api import cleanup

_PATIENCE_SECONDS = 90


async def delete_worktrees(
    app: App, actor: Actor, project_id: str, wanted: WorktreeDeletion
) -> list[WorktreeResult]:
    project = await operable_project(app, project_id)
    rows = {_real(row.path): row for row in await survey(app, project)}
    results = []
    for real, path in {_real(path): path for path in wanted.paths}.items():
        row = rows.get(real)
        try:
            if row is None or row.kind in ("checkout", "outside"):
                raise Conflict(f"Only this project's worktrees in {app.home.worktrees} can go.")
            archive = await _delete(app, actor, project, row)
        except DalangError as error:
            results.append(WorktreeResult(path=path, removed=False, problem=error.message))
            continue
        results.append(result := WorktreeResult(path=path, removed=True, archive=archive))
        if wanted.delete_branch and row.branch:
            try:
                result.branch = await delete_branch(app, actor, project.id, row.branch)
            except DalangError as error:
                result.branch = BranchResult(name=row.branch, deleted=[], problem=error.message)
    return results


def _real(path: str) -> Path:
    """The last part is not resolved: a link is deleted, not what it leads to."""
    return Path(os.path.realpath(Path(path).parent), Path(path).name)


async def _delete(app: App, actor: Actor, project: Project, row: WorktreeOut) -> str | None:
    """Returns the archive that holds its files, where a snapshot could not."""
    if row.id is None:
        archived = await cleanup.archive(app, actor, row.path)
        forget_checkout(app, project, _real(row.path))
        return archived.archive
    if not (await _remove(app, actor, row.id, force=False)).kept_because:
        return None
    archive = await cleanup.pack(app, Path(row.path))
    await _remove(app, actor, row.id, force=True)
    return str(archive)


async def _remove(app: App, actor: Actor, worktree_id: str, *, force: bool) -> Worktree:
    async def settled() -> Worktree | None:
        worktree = await app.db.read(get_worktree, worktree_id)
        return None if worktree.removing else worktree

    await app.db.write(_request, actor, worktree_id, force)
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            worktree = await app.events.until(settled, lambda e: isinstance(e, WorktreeEvent))
    except TimeoutError:
        raise Conflict("It is still being closed, and goes when that has ended.") from None
    if worktree.on_disk and not worktree.kept_because:
        raise Conflict("A run was started in it meanwhile, so it stays.")
    return worktree


def _request(uow: UnitOfWork, actor: Actor, worktree_id: str, force: bool) -> None:
    may_go_on = IS_ACTIVE | (Run.status == RunStatus.PARKED)
    for run in uow.session.scalars(sa.select(Run).where(Run.worktree_id == worktree_id, may_go_on)):
        request_end(uow, run, Wanted.STOPPED, actor)
    worktree = get_worktree(uow, worktree_id)
    worktree.kept_because = None
    request_removal(uow, worktree, actor, force=force)
