"""Bringing reverted work back. git sees nothing to merge in commits that the target has had."""

import sqlalchemy as sa
from sqlalchemy.orm import aliased

from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork
from dalang.system.git import Git
from dalang.system.git_commit import loose_commit
from dalang.system.git_delta import apply_onto, has_tree
from dalang.work.inspection.api import lineage_of, log
from dalang.work.landing.models import ARRIVED, Landing, LandingState
from dalang.work.landing.states import get_landing
from dalang.work.snapshots.api import Reason, Snapshot
from dalang.work.tasks.api import Task

_TRAILER = "Dalang-Restores"


async def restorations(app: App, landing: Landing, source: str, tip: str) -> list[str]:
    """For each revert of this work that still stands, a commit on top of it that undoes it.

    A fork's work includes that of the task it came from, as far as its snapshot.
    """
    git = landing.task.project.git
    commits: list[str] = []
    for revert, reverted in await app.db.read(_standing_reverts, landing):
        if not await _is_due(git, landing, revert, reverted, source):
            continue
        commit, files = str(revert.part_commit), revert.part_on
        parent = commit
        if reverted.task_id != landing.task_id:
            starts = await app.db.read(_fork_points, landing)
            shared = await _shared_work(git, str(reverted.source), starts, source, tip)
            before = shared and await git.text("merge-base", shared, str(reverted.part_on))
            files, parent = await _with_change(git, commit, before, shared)
        elif files == commit:  # it was taken off with git
            files, parent = await _with_change(git, commit, *await _known_part(git, reverted, tip))
        if files:
            message = f"Restore: {landing.task.title[:200]}\n\n{_TRAILER}: {commit}\n"
            undoing: str | None = await loose_commit(git, files, parent, message=message)
            if parent == commit and not await git.is_ancestor(commit, tip):
                undoing = await _after_rewrite(git, commit, str(undoing), tip, message)
            commits += filter(None, [undoing])
    return commits


async def _known_part(git: Git, reverted: Landing, tip: str) -> tuple[str | None, str | None]:
    """Its change, if the target has its commits. After a reset, git merges that work anew."""
    for commit in filter(None, (reverted.part_commit, reverted.source)):
        if await git.commit_of(commit) and await git.is_ancestor(commit, tip):
            return reverted.part_on, reverted.part_commit
    return None, None


async def _with_change(
    git: Git, revert: str, before: str | None, after: str | None
) -> tuple[str | None, str]:
    """The files and parent of a commit that makes the change again, with any conflict."""
    if not (before and after):
        return None, revert
    merged = await apply_onto(git, before, after, revert)
    return (after, before) if merged.conflicts else (merged.tree, revert)


async def _after_rewrite(git: Git, revert: str, undoing: str, tip: str, message: str) -> str | None:
    """The user has amended, rebased or dropped the revert. None if it left nothing to undo."""
    [then] = await log(git, "--no-walk", revisions=[revert])
    since = reversed(await log(git, revisions=[tip, f"^{revert}"]))
    copy = next(
        (c.id for c in since if (c.authored, c.author) == (then.authored, then.author)), None
    )
    on = copy or tip
    merged = await apply_onto(git, revert, undoing, on)
    if merged.conflicts:
        return undoing if copy else None
    if await has_tree(git, on, merged):
        return None
    return await loose_commit(git, merged.tree, on, message=message)


async def _shared_work(
    git: Git, parents: str, starts: list[str], source: str, tip: str
) -> str | None:
    """The last commit of the parent's work that a fork began with, unless git merges it anew."""
    for start in starts:
        shared = (await git.attempt("merge-base", start, parents)).text
        if shared and not await git.is_ancestor(shared, source):
            # A rebase drops the commits of which the target has had copies.
            copies = (await git.text("cherry", tip, shared)).splitlines()
            if copies and all(line.startswith("-") for line in copies):
                return shared
    shared = (await git.attempt("merge-base", source, parents)).text
    return shared if shared and await git.is_ancestor(shared, tip) else None


def _fork_points(uow: UnitOfWork, landing: Landing) -> list[str]:
    worktrees = [each.id for each in lineage_of(uow, str(landing.task.worktree_id))]
    forks = (Snapshot.worktree_id.in_(worktrees), Snapshot.reason == Reason.FORK)
    return list(filter(None, uow.session.scalars(sa.select(Snapshot.head).where(*forks))))


async def _is_due(
    git: Git, landing: Landing, revert: Landing, reverted: Landing, source: str
) -> bool:
    commit, worktree = str(revert.part_commit), landing.task.worktree
    if not (worktree and await git.commit_of(commit)):
        return False
    if await git.is_ancestor(str(reverted.part_commit), worktree.base_commit):
        return False  # it began afresh from the target, so that work is not part of this
    return not await git.text(
        "rev-list", "-n1", f"--grep=^{_TRAILER}: {commit}", source, f"^{commit}"
    )


def _standing_reverts(uow: UnitOfWork, landing: Landing) -> list[tuple[Landing, Landing]]:
    """Newest first. One stands until this task has landed after it."""
    if landing.task.worktree_id is None:
        return []
    worktrees = [each.id for each in lineage_of(uow, landing.task.worktree_id)]
    later = aliased(Landing)
    query = sa.select(Landing).where(
        Landing.task_id.in_(sa.select(Task.id).where(Task.worktree_id.in_(worktrees))),
        Landing.reverts.is_not(None),
        Landing.state == LandingState.LANDED,
        Landing.target == landing.target,
        ~sa.exists().where(
            later.task_id == landing.task_id,
            later.reverts.is_(None),
            later.state.in_(ARRIVED),
            later.target == landing.target,
            later.ended_at > Landing.ended_at,
        ),
    )
    reverts = uow.session.scalars(query.order_by(Landing.ended_at.desc()))
    return [(revert, get_landing(uow, str(revert.reverts))) for revert in reverts]
