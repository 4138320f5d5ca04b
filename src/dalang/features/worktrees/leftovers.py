"""Commit what an agent left uncommitted, so that its branch holds all of its work."""

from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.features.worktrees.checkout import clear_stale_locks
from dalang.features.worktrees.models import Worktree
from dalang.features.worktrees.provided import work_among
from dalang.system.git import Git, name_some, nul_joined
from dalang.system.git_snapshot import own_dir, stage
from dalang.system.git_status import read_status, unfinished_operation


async def commit_leftovers(app: App, worktree: Worktree, message: str) -> str:
    """Returns the branch's tip. The caller holds the worktree's lock.

    No hook runs and nothing is signed, so neither can lose the work; the merge queue tests it,
    and signs the merge.
    """
    await clear_stale_locks(app, worktree)
    git = Git(worktree.path(app.home))
    status = await read_status(git)
    if conflicts := [change.path for change in status.changes if change.conflicted]:
        raise Conflict(f"These files still have conflicts: {name_some(conflicts)}.")
    operation = unfinished_operation(own_dir(git.folder))
    if operation == "rebase":
        raise Conflict("The worktree is in the middle of a rebase. Finish or abort it.")
    if status.branch != worktree.branch:
        await _return_to_branch(git, worktree.branch)
    wanted = work_among(app, worktree, status.changes)
    if unwanted := {c.path for c in status.changes if c.staged} - {c.path for c in wanted}:
        await git.run(
            *("--literal-pathspecs", "reset", "-q", "--pathspec-from-file=-"),
            "--pathspec-file-nul",
            stdin=nul_joined(list(unwanted)),
        )
    await stage(git, [change.path for change in wanted if change.unstaged])
    if operation == "merge" or (
        wanted and not (await git.attempt("diff", "--cached", "--quiet")).ok
    ):
        await git.run(
            *("commit", "--quiet", "--no-gpg-sign", "--cleanup=whitespace", "--file=-"),
            stdin=message.encode(),
            env=await git.identity(),
        )
    return await git.text("rev-parse", "HEAD")


async def _return_to_branch(git: Git, branch: str) -> None:
    """The agent moved to another branch, or none. That one may be the user's, so leave it be."""
    tip = await git.commit_of(f"refs/heads/{branch}")
    if tip and not await git.is_ancestor(tip, "HEAD"):
        raise Conflict(
            f"The worktree has left the branch {branch}, and lacks some of its commits. Switch "
            "back to it, or merge it."
        )
    await git.run("update-ref", f"refs/heads/{branch}", "HEAD")
    await git.run("symbolic-ref", "HEAD", f"refs/heads/{branch}")
