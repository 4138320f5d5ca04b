"""Take a worktree away: a snapshot, then `teardown`, then the trash. When unsure, keep it."""

import sqlalchemy as sa

from dalang.core.app import App
from dalang.core.crash import crash_point
from dalang.core.errors import DalangError, Unavailable
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.tables import new_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.features.notifications.models import Level
from dalang.features.notifications.service import notify
from dalang.features.projects.recipe import accepted_recipe
from dalang.features.projects.repository import tip_of
from dalang.features.worktrees.checkout import discard_checkout
from dalang.features.worktrees.creation import set_aside_if_unknown
from dalang.features.worktrees.events import RemovalRequested, WorktreeKept, WorktreeRemoved
from dalang.features.worktrees.models import Worktree
from dalang.features.worktrees.points import BEFORE_REMOVAL, OCCUPANTS
from dalang.features.worktrees.service import get_worktree, lock_of
from dalang.features.worktrees.workspace import Workspace


async def remove(app: App, worktree_id: str) -> None:
    async with lock_of(app, worktree_id):
        if not (worktree := await app.db.read(_removable, worktree_id)):
            return
        workspace = Workspace.of(app, worktree)
        if worktree.on_disk and workspace.path.exists():
            reason = await _save(app, worktree)
            if reason and not worktree.forced:
                await workspace.end_processes()
                await app.db.write(_record_kept, worktree_id, reason)
                return
            crash_point("worktree.saved")
            await _tear_down(app, worktree, workspace)
        await workspace.end_processes()
        if not worktree.on_disk:
            await set_aside_if_unknown(app, worktree)
        discard_checkout(app, worktree.project, workspace.path)
        crash_point("worktree.trashed")
        await app.db.write(_record_removed, worktree_id)


def _removable(uow: UnitOfWork, worktree_id: str) -> Worktree | None:
    worktree = get_worktree(uow, worktree_id)
    occupied = any(occupies(uow, worktree) for occupies in uow.plugins.get(OCCUPANTS))
    return worktree if worktree.removing and not occupied else None


async def _save(app: App, worktree: Worktree) -> str | None:
    try:
        reasons = [await save(app, worktree) for save in app.plugins.get(BEFORE_REMOVAL)]
    except Unavailable:
        raise
    except DalangError as error:
        return f"No snapshot could be taken. {error.message}"
    return " ".join(filter(None, reasons)) or None


async def _tear_down(app: App, worktree: Worktree, workspace: Workspace) -> None:
    try:
        tip = await tip_of(worktree.project, worktree.base_branch)
        recipe = await accepted_recipe(worktree.project, tip)
        await workspace.run("teardown", recipe.teardown, recipe.setup_timeout)
    except DalangError as error:
        about = WorktreeRemoved(worktree_id=worktree.id, **worktree.subjects())
        key, title = f"teardown:{new_id()}", "A worktree's teardown did not run to its end"
        await app.db.write(notify, key, Level.WARNING, title, error.message, about=about)


def _record_kept(uow: UnitOfWork, worktree_id: str, reason: str) -> None:
    worktree = get_worktree(uow, worktree_id)
    if not worktree.removing:
        return
    worktree.removing, worktree.kept_because = False, reason
    kept = WorktreeKept(worktree_id=worktree.id, reason=reason, **worktree.subjects())
    uow.record(kept)
    body = f"{reason} It is still at {worktree.path(uow.home)}."
    notify(uow, f"kept:{worktree.id}", Level.WARNING, "A worktree was kept", body, about=kept)


def _record_removed(uow: UnitOfWork, worktree_id: str) -> None:
    worktree = get_worktree(uow, worktree_id)
    worktree.on_disk = worktree.is_set_up = worktree.removing = worktree.forced = False
    worktree.port = worktree.kept_because = None
    uow.record(WorktreeRemoved(worktree_id=worktree.id, **worktree.subjects()))


RECONCILER = Reconciler(
    "worktree removal",
    lambda uow: uow.session.scalars(sa.select(Worktree.id).where(Worktree.removing)),
    remove,
    [wake_on(RemovalRequested, lambda event: event.worktree_id)],
)
