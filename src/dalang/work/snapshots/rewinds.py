"""Putting a snapshot's files back: a rewind, or the rebuilding of a removed worktree."""

import asyncio

import sqlalchemy as sa

from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.crash import crash_point
from dalang.core.errors import Conflict, DalangError, Unavailable
from dalang.core.events import Event
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.worktrees.api import (
    Worktree,
    copies_in,
    ensure_present,
    get_worktree,
    keep_open,
    lock_of,
)
from dalang.system.git import Git
from dalang.system.git_collisions import changed_paths, files_in_the_way, with_parents
from dalang.system.git_snapshot import restore
from dalang.work.snapshots import capture
from dalang.work.snapshots.events import RewindEnded, RewindRequested
from dalang.work.snapshots.models import Reason, Rewind, Snapshot
from dalang.work.snapshots.schemas import Rewound, SnapshotOut
from dalang.work.snapshots.timeline import find_snapshot
from dalang.work.tasks.api import TaskAction, finish_copies, get_task, require


async def rewind(app: App, actor: Actor, task_id: str, typed: str) -> Rewound:
    """Replies once the files are back."""
    ended: asyncio.Queue[RewindEnded] = asyncio.Queue()

    def listen(event: Event) -> None:
        if isinstance(event, RewindEnded):
            ended.put_nowait(event)

    with app.events.listening(listen):
        snapshot = await app.db.write(_request, actor, task_id, typed)
        while (outcome := await ended.get()).snapshot_id != snapshot.id:
            pass
    if outcome.problem or outcome.undo_id is None:
        raise Conflict(outcome.problem or "The rewind did not happen.", code="rewind_failed")
    return Rewound(**SnapshotOut.model_validate(snapshot).model_dump(), undo_id=outcome.undo_id)


def _request(uow: UnitOfWork, actor: Actor, task_id: str, typed: str) -> Snapshot:
    task = get_task(uow, task_id)
    require(uow, task, TaskAction.REWIND)
    snapshot = find_snapshot(uow, task, typed)
    worktree = get_worktree(uow, snapshot.worktree_id)
    if uow.session.get(Rewind, worktree.id):
        raise Conflict(f"Task {task.id} is being rewound already. Wait for that to end.")
    keep_open(uow, worktree)
    uow.add(Rewind(worktree_id=worktree.id, snapshot_id=snapshot.id))
    subjects = task.subjects()
    uow.record(RewindRequested(worktree_id=worktree.id, snapshot_id=snapshot.id, **subjects), actor)
    return snapshot


async def _carry_out(app: App, worktree_id: str) -> None:
    async with lock_of(app, worktree_id):
        if not (asked := await app.db.read(lambda uow: uow.session.get(Rewind, worktree_id))):
            return
        problem = None
        try:
            await _rewind_files(app, asked)
        except Unavailable:
            raise
        except DalangError as error:
            problem = error.message
        await app.db.write(_record_ended, worktree_id, problem)


async def _rewind_files(app: App, asked: Rewind) -> None:
    worktree = await ensure_present(app, asked.worktree_id)
    wanted = await _get(app, asked.snapshot_id)
    if asked.undo_id:
        present = await _get(app, asked.undo_id)
        await capture.take(app, worktree, Reason.CHANGE)  # work may have gone on since the crash
    else:
        present = await take_undo(app, worktree, wanted.commit)
        await _refuse_overwriting_omitted(worktree, present, wanted)
        await app.db.write(_record_undo, worktree.id, present.id)
    crash_point("rewind.saved")
    await restore(
        worktree.path(app.home),
        present=present.commit,
        wanted=wanted.commit,
        branch=worktree.branch,
        head=wanted.head,
        spared=copies_in(app.home, worktree),
    )
    crash_point("rewind.restored")
    await capture.take(app, worktree, Reason.REWIND)


async def take_undo(app: App, worktree: Worktree, wanted: str) -> Snapshot:
    """A snapshot that also holds the ignored files which going to `wanted` would replace."""
    present = await capture.take(app, worktree, Reason.BEFORE_REWIND, pin=True)
    path = worktree.path(app.home)
    incoming = await changed_paths(Git(path), present.commit, wanted)
    if ignored := await asyncio.to_thread(files_in_the_way, path, incoming):
        return await capture.take(app, worktree, Reason.BEFORE_REWIND, pin=True, also=ignored)
    return present


async def _get(app: App, snapshot_id: str) -> Snapshot:
    return await app.db.read(lambda uow: uow.session.get_one(Snapshot, snapshot_id))


async def _refuse_overwriting_omitted(
    worktree: Worktree, present: Snapshot, wanted: Snapshot
) -> None:
    if not present.omitted:
        return
    paths = [f":(literal){path.rstrip('/')}" for path in present.omitted]
    incoming = await changed_paths(worktree.project.git, present.commit, wanted.commit)
    for path, why in present.omitted.items():
        if any(incoming.get(folder) == "A" for folder in with_parents(path)[1:]):
            raise _would_overwrite({path: why})
    for commit in (present.commit, wanted.commit):
        listing = await worktree.project.git.fields("ls-tree", "-r", "-z", commit, "--", *paths)
        # A submodule is left as it is, so its changes are safe.
        if files := [line.partition("\t")[2] for line in listing if not line.startswith("160000")]:
            at_risk = {path: present.omitted.get(path, "in a nested repository") for path in files}
            raise _would_overwrite(at_risk)


def _would_overwrite(at_risk: dict[str, str]) -> Conflict:
    return Conflict(
        f"{capture.describe_omitted(at_risk)} A rewind would overwrite that for good. Move or "
        "commit it first."
    )


def _record_undo(uow: UnitOfWork, worktree_id: str, undo_id: str) -> None:
    """From here on the files change, so work that was finished no longer is."""
    asked = uow.session.get_one(Rewind, worktree_id)
    asked.undo_id = undo_id
    if task_id := get_worktree(uow, worktree_id).task_id:
        task = get_task(uow, task_id, even_deleted=True)
        if finish := finish_copies.set_aside(uow, task):
            uow.session.get_one(Snapshot, undo_id).finish, asked.reopened = finish, True


def _finish_again(uow: UnitOfWork, reached: Snapshot) -> None:
    """If the files and the branch are now as they were when a rewind reopened the task."""
    same = sa.select(Snapshot.finish).filter_by(
        worktree_id=reached.worktree_id, tree=reached.tree, head=reached.head
    )
    newest = same.where(Snapshot.finish.is_not(None)).order_by(Snapshot.number.desc())
    task_id = get_worktree(uow, reached.worktree_id).task_id
    if task_id and (finish := uow.session.scalar(newest.limit(1))):
        finish_copies.restore(uow, get_task(uow, task_id, even_deleted=True), finish)


def _record_ended(uow: UnitOfWork, worktree_id: str, problem: str | None) -> None:
    asked = uow.session.get_one(Rewind, worktree_id)
    uow.session.delete(asked)
    if problem is None and not asked.reopened:
        _finish_again(uow, uow.session.get_one(Snapshot, asked.snapshot_id))
    uow.record(
        RewindEnded(
            worktree_id=worktree_id,
            snapshot_id=asked.snapshot_id,
            undo_id=asked.undo_id,
            problem=problem,
            **get_worktree(uow, worktree_id).subjects(),
        )
    )


async def after_rebuild(app: App, worktree: Worktree) -> None:
    """Bring back what was uncommitted, unless the branch has moved past the last snapshot."""
    last, path = await app.db.read(capture.newest, worktree.id), worktree.path(app.home)
    if last is None:
        return
    git = Git(path)
    # The task that was forked may have left its base behind, as by a switch or a reset.
    is_new_fork = last.reason is Reason.FORK and await git.commit_of("HEAD") == worktree.base_commit
    if is_new_fork or await git.is_ancestor("HEAD", last.commit):
        await restore(
            path, present="HEAD", wanted=last.commit, branch=worktree.branch, head=last.head
        )


RECONCILER = Reconciler(
    "rewinds",
    lambda uow: uow.session.scalars(sa.select(Rewind.worktree_id)),
    _carry_out,
    [wake_on(RewindRequested, lambda event: event.worktree_id)],
)
