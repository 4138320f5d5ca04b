"""The second and third layers: what a snapshot, and then a landing, shows to have changed."""

import asyncio

import sqlalchemy as sa

from dalang.core.app import App
from dalang.core.errors import InvalidInput
from dalang.core.unit_of_work import UnitOfWork
from dalang.crew import context, roster
from dalang.crew.mail import service as mail
from dalang.crew.models import OVERVIEW, Specialist
from dalang.crew.ownership import store
from dalang.crew.ownership.globs import FILE
from dalang.crew.ownership.rights import REMEDY, name_owners, rights_of
from dalang.runs.runs.api import RunKind
from dalang.runs.worktrees.api import PRIVATE_PATHS, Worktree, is_within
from dalang.system.git import Git
from dalang.work.landing.api import Candidate
from dalang.work.snapshots.api import Snapshot, capture

_MOST_KEPT = 500


async def _changed(git: Git, before: str, after: str) -> list[str]:
    """A rename is a delete and an add, so both of its ends count."""
    return await git.fields("diff-tree", "-r", "-z", "--name-only", "--no-renames", before, after)


async def changed_by(app: App, worktree: Worktree, snapshot: Snapshot, tip: str) -> list[str]:
    """What it has merged from the base branch is not its own change."""
    git, not_work = worktree.project.git, {*app.plugins.get(PRIVATE_PATHS), *worktree.copied}
    shared = (await git.attempt("merge-base", tip, snapshot.commit)).text or worktree.base_commit
    paths = await _changed(git, shared, snapshot.commit)
    return [path for path in paths if not is_within(path, not_work)]


def newest_snapshot(uow: UnitOfWork, specialist: Specialist) -> Snapshot | None:
    worktree_id = specialist.task.worktree_id if specialist.task else None
    return capture.newest(uow, worktree_id) if worktree_id else None


async def look_at_snapshot(app: App, task_id: str) -> None:
    """Keeps its context document, and tells it of each file of another's once."""
    if (specialist := await app.db.read(roster.of_task, task_id)) is None:
        return
    if (snapshot := await app.db.read(newest_snapshot, specialist)) is None:
        return
    await context.save(app, specialist.id, snapshot.commit)
    found: dict[str, list[str]] = {}
    if specialist.crew_task and (worktree := specialist.crew_task.worktree):
        tip = await store.refresh(app, specialist.project)
        paths = await changed_by(app, worktree, snapshot, tip.commit)
        rights = await app.db.read(rights_of, specialist)
        found = await asyncio.to_thread(rights.trespasses, paths)
    await app.db.write(_record, task_id, snapshot.id, found)


def _record(uow: UnitOfWork, task_id: str, snapshot_id: str, found: dict[str, list[str]]) -> None:
    if (specialist := roster.of_task(uow, task_id)) is None:
        return
    specialist.checked_snapshot, kept = snapshot_id, list(found)[:_MOST_KEPT]
    if new := {path: found[path] for path in kept if path not in specialist.trespasses}:
        body = (
            f"You changed: {name_owners(new)}. The merge queue will refuse that. Undo it. {REMEDY}"
        )
        subject = "You changed files that are not yours"
        mail.tell(uow, specialist.crew_id, specialist.prefix, subject, body, wakes=False)
    if kept != specialist.trespasses:
        specialist.trespasses = kept
        roster.announce(uow, specialist)


def unchecked(uow: UnitOfWork) -> list[str]:
    """The crew tasks whose newest snapshot has not been looked at."""
    newest = sa.select(Snapshot.id).where(Snapshot.worktree_id == Specialist.task_id)
    newest = newest.order_by(Snapshot.number.desc()).limit(1)
    is_behind = newest.scalar_subquery() != sa.func.coalesce(Specialist.checked_snapshot, "")
    return list(filter(None, uow.session.scalars(sa.select(Specialist.task_id).where(is_behind))))


async def check_landing(app: App, candidate: Candidate) -> str | None:
    """A person's own tasks may change anything, but nobody may break the file."""
    task, git = candidate.task, Git(candidate.folder)
    if not await app.db.read(roster.has_crew, task.project_id):
        return None
    paths = await _changed(git, candidate.onto, candidate.commit)
    if FILE in paths:
        await store.read_globs(git, candidate.commit)
    if task.run is None or task.run.kind is not RunKind.SPECIALIST:
        return None
    specialist = await app.db.read(roster.of_task, task.id)
    if specialist is None or specialist.prefix == OVERVIEW:  # a person lands or reverts old work
        return None
    try:
        owners = store.compiled(await store.read_globs(git, candidate.onto))
    except InvalidInput as error:
        return f"Who owns what is unknown until {OVERVIEW} or a person mends this: {error.message}"
    rights = await app.db.read(rights_of, specialist, owners)
    if found := await asyncio.to_thread(rights.trespasses, paths):
        return (
            f"It changes files that {specialist.prefix} does not own: {name_owners(found)}. Undo "
            f"that, or have the owner or {OVERVIEW} approve it (approve_change, or `dalang crew "
            f"approve {specialist.prefix} PATH`)."
        )
    return None
