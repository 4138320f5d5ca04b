"""A rebuilt worktree has its branch's work. What lay beside that must not go unnoticed."""

import os
import time

from dalang.core.app import App
from dalang.core.home import write_private
from dalang.runs.worktrees.api import Worktree
from dalang.system.git import Git
from dalang.work.inspection.carried import has_stash_entry
from dalang.work.inspection.findings import Finding
from dalang.work.inspection.left_behind import left_detached
from dalang.work.inspection.stashes import kept_stashes
from dalang.work.inspection.work import Work, made_file, work_of


def _ref(worktree: Worktree) -> str:
    return f"refs/dalang/off-branch/{worktree.id}"


async def note_head(app: App, worktree: Worktree) -> None:
    """Before a removal, such as in the middle of a rebase."""
    git, branch = Git(worktree.path(app.home)), f"refs/heads/{worktree.branch}"
    lacking = await git.attempt("rev-list", "-n1", branch, "^HEAD", "--")
    if lacking.ok and lacking.text and (head := await git.commit_of("HEAD")):
        await worktree.project.git.attempt("update-ref", _ref(worktree), head)


async def note_side_branches(app: App, worktree: Worktree) -> None:
    work = await app.db.read(work_of, worktree.id, time.time())
    made = work.made
    for commit in await left_detached(work):
        made.add(ref := f"refs/dalang/detached/{worktree.id}/{commit[:12]}")
        await work.git.run(
            "update-ref", "--create-reflog", "-m", "commit: on no branch", ref, commit
        )
    if made:
        write_private(made_file(app.home, worktree), os.fsencode("\n".join(made)))


async def left_at_removal(work: Work, head: str) -> list[Finding]:
    worktree = work.worktree
    listed = await work.git.text(
        "for-each-ref", "--format=%(refname) %(objectname)", _ref(worktree), kept_stashes(worktree)
    )
    found, still_stashed = [], work.guard.stashed() if work.guard else {}
    for ref, commit in map(str.split, listed.splitlines()):
        if ref == _ref(worktree):
            words = (
                f"The worktree was removed while it was off its branch (at {commit[:8]}), and what "
                f"was written there would not land. It is in: dalang task snapshots "
                f"{worktree.task_id}. Allow this once it is back, or if it is not needed."
            )
            found.append(Finding(f"off-branch:{commit}", words))
        elif commit not in still_stashed and not await has_stash_entry(work, head, commit):
            words = (
                "Work was stashed when the worktree was removed, and would not land. Bring it back "
                f"with `git stash apply {commit[:8]}`, or allow this if it is not needed."
            )
            found.append(Finding(f"stash:{commit}", words))
    return found
