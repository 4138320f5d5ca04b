"""The commit that holds all of a task's work."""

from functools import partial
from typing import NamedTuple

from dalang.core.app import App
from dalang.runs.worktrees.api import ensure_present, lock_of
from dalang.work.inspection.api import (
    Target,
    Work,
    changes_nothing,
    commit_leftovers,
    trespass,
    work_of,
)
from dalang.work.tasks.commit_messages import leftover_message
from dalang.work.tasks.models import Task

#: Characters of the names of its changed files by which a task can be found.
LONGEST_SEARCHED = 50_000


class Committed(NamedTuple):
    commit: str
    no_changes: bool
    changed_paths: str


async def work_of_task(app: App, task: Task) -> Work:
    return await app.db.read(work_of, str(task.worktree_id), task.created_at.timestamp())


async def commit_work(app: App, task: Task) -> Committed | None:
    """Raises `Refused` if it does not pass the inspection."""
    if task.worktree_id is None:
        return None
    async with lock_of(app, task.worktree_id):
        work = await work_of_task(app, task)
        if await trespass.check(app, work):
            work = await work_of_task(app, task)
        worktree, target = work.worktree, await _target(task, work)
        is_there = worktree.on_disk and worktree.path(app.home).exists()
        # Files that an agent is still writing are not leftovers.
        if task.is_busy or not (is_there or (worktree.has_history and not task.is_landed)):
            commit = await work.git.commit_of(f"refs/heads/{worktree.branch}")
        else:
            if not is_there:  # its last snapshot may hold work that was never committed
                await ensure_present(app, worktree.id)
                work = await work_of_task(app, task)
            message = partial(leftover_message, task, work.git, worktree.base_commit)
            commit = await commit_leftovers(app, work, target, message)
    if commit is None:
        return None
    # With several commits, git finds the nearest base that any of them gives.
    fork = (await work.git.attempt("merge-base", commit, target.tip, *worktree.all_bases)).text
    changed = await work.git.attempt("diff", "--name-only", "-z", "--no-renames", fork, commit)
    paths = changed.text.replace("\0", "\n")[:LONGEST_SEARCHED]
    return Committed(commit, await changes_nothing(work, commit, target), paths)


async def _target(task: Task, work: Work) -> Target:
    """Where it will land is not known yet, so whatever is on a likely target passes for now."""
    base = work.worktree.base_branch
    names = filter(None, [base, task.landing and task.landing.get("target")])
    refs = [f"refs/{place}/{name}" for name in names for place in ("heads", "remotes/origin")]
    start = work.worktree.base_commit
    tip = await work.git.commit_of(f"refs/heads/{base}") or start
    return Target(base, base, tip, [*work.worktree.all_bases, *refs])
