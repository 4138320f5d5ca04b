"""A task's snapshots: listing, comparing, forking from one, and thinning them with age."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

import sqlalchemy as sa

from dalang.base.projects.api import Tip
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, NotFound
from dalang.core.tables import new_id
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.runs.worktrees.api import Worktree, copy_for_fork, get_worktree, lock_of, plan_worktree
from dalang.system.git import GitError
from dalang.work.snapshots import capture
from dalang.work.snapshots.models import Reason, Rewind, Snapshot
from dalang.work.snapshots.schemas import Fork, SnapshotOut
from dalang.work.tasks.api import (
    DiffOut,
    NewTask,
    Payload,
    Task,
    TaskDetail,
    changes_between,
    create_task,
    detail,
    get_task,
    namer_for,
    readable_task,
)

#: All are kept for a day, the last of each hour for a week, then the last of each day.
KEEP_ALL, KEEP_HOURLY = timedelta(days=1), timedelta(days=7)


def _of(task: Task) -> sa.Select[Snapshot]:
    query = sa.select(Snapshot).where(Snapshot.worktree_id == task.worktree_id)
    return query.order_by(Snapshot.number.desc())


def list_snapshots(uow: UnitOfWork, task_id: str, paging: Paging) -> Page[SnapshotOut]:
    """Those of a deleted task too: they are how its work is got back."""
    task = get_task(uow, task_id, even_deleted=True)
    return uow.page(_of(task), paging).map(SnapshotOut.model_validate)


def find_snapshot(uow: UnitOfWork, task: Task, typed: str | None) -> Snapshot:
    """By a prefix of its id or commit. None means the newest."""
    query = _of(task).limit(1)
    if typed is not None:
        names = (Snapshot.id, Snapshot.commit)
        starts_so = (name.startswith(typed.lower(), autoescape=True) for name in names)
        query = query.where(sa.or_(*starts_so)).limit(5)
    found = uow.session.scalars(query).all()
    if not found:
        raise NotFound(
            f"Task {task.id} has no snapshot{f' {typed[:64]!r}' if typed else ''}. List them with "
            f"`dalang task snapshots {task.id}`.",
            code="snapshot_not_found",
        )
    if len({snapshot.commit for snapshot in found}) > 1:
        ids = ", ".join(snapshot.id for snapshot in found)
        raise Conflict(f"{typed!r} could be any of {ids}. Type more of it.", code="ambiguous_id")
    return found[0]


async def take_now(app: App, task_id: str) -> SnapshotOut:
    task = await app.db.read(get_task, task_id)
    async with lock_of(app, task.worktree_id or task.id):
        worktree = (await app.db.read(get_task, task.id)).worktree
        if not (worktree and worktree.on_disk):
            raise Conflict(f"Task {task.id} has no worktree now, so there is nothing to snapshot.")
        return SnapshotOut.model_validate(await capture.take(app, worktree, Reason.MANUAL))


async def compare(
    app: App, actor: Actor, task_id: str, snapshot: str, against: str | None = None
) -> DiffOut:
    def look_up(uow: UnitOfWork) -> tuple[Task, str, str]:
        task = readable_task(uow, actor, task_id)
        after = find_snapshot(uow, task, snapshot)
        earlier = _of(task).where(Snapshot.number < after.number).limit(1)
        before = find_snapshot(uow, task, against) if against else uow.session.scalar(earlier)
        base = get_worktree(uow, after.worktree_id).base_commit
        return task, before.commit if before else base, after.commit

    task, before, after = await app.db.read(look_up)
    return await changes_between(task.project, before, after)


async def fork_task(app: App, actor: Actor, task_id: str, how: Fork) -> TaskDetail:
    """A new task in the backlog, whose worktree will begin as the snapshot was."""

    def look_up(uow: UnitOfWork) -> tuple[Task, Snapshot, Worktree]:
        task = get_task(uow, task_id, even_deleted=True)
        snapshot = find_snapshot(uow, task, how.snapshot)
        return task, snapshot, get_worktree(uow, snapshot.worktree_id)

    # For an earlier one too: what the newest lacks is taken for the files outside git.
    with suppress(NotFound, Conflict):  # with no worktree, the newest holds all there is
        await take_now(app, task_id)
    task, source, old = await app.db.read(look_up)
    new = NewTask(
        project=task.project_id,
        title=how.title or task.asked_title,
        flow=task.flow,
        payload=Payload.model_validate(task.payload),
        body=how.body,
        priority=task.priority,
        agent=how.agent or task.agent,
        folder=task.folder,
        plan_first=task.plan_first,
        method=task.method,
        permission_mode=task.permission_mode,
        verify_scope=task.verify_scope,
    )
    fork_id = new_id()
    kept = {name: getattr(source, name) for name in ("commit", "tree", "head", "uncommitted")}
    first = Snapshot(id=new_id(), worktree_id=fork_id, reason=Reason.FORK, omitted={}, **kept)
    first.pinned = True
    async with lock_of(app, old.id):
        await copy_for_fork(app, await app.db.read(get_worktree, old.id), fork_id)
    await task.project.git.run("update-ref", first.ref, first.commit)
    namer = await namer_for(task.project)

    def create(uow: UnitOfWork) -> TaskDetail:
        fork = create_task(uow, actor, new, fork_id)
        base = Tip(old.base_branch, old.base_commit)
        fork.verify = task.verify
        branch = namer.name(uow, fork) if namer else None
        fork.worktree = plan_worktree(
            uow, fork.project, fork_id, base, task_id=fork_id, branch=branch
        )
        fork.worktree.has_history, fork.worktree.copied = True, old.copied
        fork.worktree.forked_from, fork.worktree.bases = old.id, old.bases
        fork.base_branch, fork.is_direct = task.base_branch, task.is_direct
        fork.stacked_on = task.stacked_on
        capture.record(uow, first)
        return detail(uow, fork)

    return await app.db.write(create)


def surplus(snapshots: Sequence[Snapshot], now: datetime) -> list[Snapshot]:
    """Given one worktree's snapshots, newest first. The newest is never among them."""
    seen: set[str] = set()
    dropped = []
    for snapshot in snapshots:
        age = now - snapshot.created_at
        period = (
            f"{snapshot.created_at:%F %H}" if age < KEEP_HOURLY else f"{snapshot.created_at:%F}"
        )
        if period in seen and age >= KEEP_ALL and not snapshot.pinned:
            dropped.append(snapshot)
        seen.add(period)
    return dropped


async def thin(app: App) -> int:
    """Returns how many snapshots went."""

    def crowded(uow: UnitOfWork) -> Sequence[str]:
        day = sa.func.date(Snapshot.created_at)
        is_recent = Snapshot.created_at > uow.now - KEEP_HOURLY
        hour = sa.case((is_recent, sa.func.strftime("%H", Snapshot.created_at)), else_="")
        query = sa.select(Snapshot.worktree_id).where(Snapshot.created_at <= uow.now - KEEP_ALL)
        query = query.group_by(Snapshot.worktree_id, day, hour)
        query = query.having(sa.func.count() > 1, sa.func.min(Snapshot.pinned) == 0)
        return uow.session.scalars(query.distinct()).all()

    return sum([await _thin(app, worktree_id) for worktree_id in await app.db.read(crowded)])


async def _last_copies(
    worktree: Worktree, snapshots: Sequence[Snapshot], due: set[str]
) -> set[str]:
    """Those that are due, but have work on a file which the next one to stay has lost."""

    async def worked_on(snapshot: Snapshot) -> set[str]:
        listing = ("diff-tree", "-r", "-z", "--name-only", "--diff-filter=d")
        return set(await worktree.project.git.fields(*listing, worktree.base_commit, snapshot.tree))

    needed, later, in_later = set(), snapshots[0], None
    for snapshot in snapshots:
        if snapshot.id not in due:
            later, in_later = snapshot, None
            continue
        in_later = await worked_on(later) if in_later is None else in_later
        if (files := await worked_on(snapshot)) - in_later:
            needed.add(snapshot.id)
            in_later = files
    return needed


async def _thin(app: App, worktree_id: str) -> int:
    def look_up(uow: UnitOfWork) -> tuple[Worktree, Sequence[Snapshot], list[Snapshot]]:
        query = sa.select(Snapshot).where(Snapshot.worktree_id == worktree_id)
        snapshots = uow.session.scalars(query.order_by(Snapshot.number.desc())).all()
        in_use = uow.session.get(Rewind, worktree_id)
        due = [] if in_use else surplus(snapshots, uow.now)
        return get_worktree(uow, worktree_id), snapshots, due

    async with lock_of(app, worktree_id):
        worktree, snapshots, due = await app.db.read(look_up)
        try:
            needed = await _last_copies(worktree, snapshots, {snapshot.id for snapshot in due})
        except GitError:  # the repository is away
            return 0
        pinning = sa.update(Snapshot).where(Snapshot.id.in_(needed)).values(pinned=True)
        await app.db.write(lambda uow: uow.session.execute(pinning))
        dropped = [snapshot for snapshot in due if snapshot.id not in needed]
        commands = "".join(f"delete {snapshot.ref}\n" for snapshot in dropped).encode()
        if (
            not dropped
            or not (await worktree.project.git.attempt("update-ref", "--stdin", stdin=commands)).ok
        ):
            return 0

        def forget(uow: UnitOfWork) -> None:
            for snapshot in dropped:
                uow.session.delete(uow.session.merge(snapshot, load=False))

        await app.db.write(forget)
    return len(dropped)
