"""Putting a branch's own work on another commit. The caller holds the worktree's lock."""

import os
from dataclasses import dataclass, field

from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.runs.worktrees.api import Worktree, ensure_present, keep_replaced
from dalang.system.git import SLOW_SECONDS, Git, name_some, printable
from dalang.system.git_commit import loose_commit
from dalang.system.git_delta import apply_onto, files_between, has_tree
from dalang.system.git_snapshot import own_dir
from dalang.system.git_status import read_status, unfinished_operation
from dalang.system.process import Finished
from dalang.work.landing.api import Landing, local, merge_each, restorations
from dalang.work.snapshots.api import Reason, capture
from dalang.work.tasks.api import Task, bases

#: A branch with more commits of its own gets a merge.
_MOST_COPIED = 100
_AUTHOR = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE")


class CannotMove(Conflict):
    code = "cannot_update"


@dataclass(frozen=True)
class Moved:
    #: The commits from which its own work was counted, and now is, once any conflict is resolved.
    old: str
    base: str
    changed: bool = False
    conflicts: list[str] = field(default_factory=list)


def label_of(base: bases.Base) -> str:
    return f"task {base.stacked_on}" if base.stacked_on else base.tip.branch


def has_only_new_work(task: Task) -> bool:
    """None of its commits is known to a target, or shared with the task that it was forked from."""
    return not (task.earlier_landing or (task.worktree and task.worktree.forked_from))


async def move(app: App, task: Task, base: bases.Base, *, may_conflict: bool) -> Moved:
    """By a rebase, or by a merge where its commits must stay as they are."""
    worktree, new = await ensure_present(app, str(task.worktree_id)), base.tip.commit
    git, repository = Git(worktree.path(app.home)), task.project.git
    status = await read_status(git)
    if operation := unfinished_operation(own_dir(git.folder)):
        raise CannotMove(f"Its worktree is in the middle of a {operation}. Finish or abort that.")
    if status.branch != worktree.branch or not (head := status.head):
        raise CannotMove(f"Its worktree has left the branch {worktree.branch}. Switch back to it.")
    old = await _old_base(repository, worktree, head, new)
    if await repository.is_ancestor(new, old) and not await files_between(repository, old, new):
        return Moved(old, old)
    merged = await apply_onto(repository, old, head, new)
    if merged.conflicts and not may_conflict:
        return Moved(old, old, conflicts=[printable(path) for path in merged.conflicts])
    dirty = frozenset(change.path.rstrip("/") for change in status.changes)
    checkout = local.CheckoutState(git.folder, own_dir(git.folder), dirty)
    if obstacle := await checkout.obstacle(head, merged.tree):
        raise CannotMove(
            f"That would overwrite what is not committed in {name_some(obstacle.files)}. Commit or "
            "move it in its worktree, or wait for the task to be done."
        )
    await capture.take(app, worktree, Reason.CHANGE)
    # A revert of its own work would otherwise come in with the base, and take that work away.
    landing = Landing(task=task, task_id=task.id, target=base.tip.branch)
    restoring = [] if base.stacked_on else await restorations(app, landing, head, new)
    may_copy = not restoring and await _is_private(task, worktree)
    if may_copy and (copy := await _copied(repository, old, head, new)):
        done = await replace_branch(git, worktree, head, copy)
        complaint = "" if done.ok else done.complaint
    else:
        if not await repository.is_ancestor(old, new):
            # With this, git takes out what only the old base had.
            new = await loose_commit(repository, new, new, old, message="Replace the earlier base")
        complaint = await merge_each(git, [*restoring, new], label_of(base))
    conflicts = [printable(c.path) for c in (await read_status(git)).changes if c.conflicted]
    if complaint and not conflicts:
        raise CannotMove(f"git could not update its worktree: {complaint}")
    await capture.take(app, worktree, Reason.CHANGE)
    return Moved(old, new, changed=True, conflicts=conflicts)


async def replace_branch(git: Git, worktree: Worktree, head: str, new: str) -> Finished:
    """Its earlier commits are kept under a ref, and uncommitted files come along."""
    await keep_replaced(worktree.project.git, head, new)
    switch = ("checkout", "--quiet", "--no-overwrite-ignore", "-B", worktree.branch, new)
    return await git.attempt(*switch, timeout=SLOW_SECONDS)


async def _old_base(git: Git, worktree: Worktree, head: str, new: str) -> str:
    """Its agent may have caught up by itself."""
    known, shared = (
        await worktree.base_under(head),
        (await git.attempt("merge-base", head, new)).text,
    )
    if known and not (shared and await git.is_ancestor(known, shared)):
        return known
    if not shared:
        raise CannotMove("Its branch has no history in common with that base. Choose another.")
    return shared


async def _is_private(task: Task, worktree: Worktree) -> bool:
    """No push is ever forced."""
    pushed = await task.project.git.commit_of(f"refs/remotes/origin/{worktree.branch}")
    is_shared = pushed or task.project.push_branches or task.landing_state == "in_review"
    return has_only_new_work(task) and not is_shared


async def _copied(git: Git, old: str, head: str, onto: str) -> str | None:
    """A rebase in memory. None if that would lose a signature or a merge, or if it conflicts."""
    commits = (await git.text("rev-list", "--reverse", "--parents", f"{old}..{head}")).splitlines()
    if len(commits) > _MOST_COPIED:
        return None
    identity = await git.identity()
    for commit, *parents in map(str.split, commits):
        header = (await git.run("cat-file", "commit", commit)).stdout.partition(b"\n\n")[0]
        if len(parents) != 1 or b"\ngpgsig" in header:
            return None
        merged = await apply_onto(git, parents[0], commit, onto)
        if merged.conflicts:
            return None
        if await has_tree(git, onto, merged):
            continue
        shown = ("log", "-z", "-1", "--date=raw", "--format=%an%x00%ae%x00%ad%x00%B", commit)
        *author, message = await git.fields(*shown)
        made = await git.run(
            *("commit-tree", "--no-gpg-sign", "-p", onto, merged.tree),
            stdin=os.fsencode(message),
            env=identity | dict(zip(_AUTHOR, author, strict=True)),
        )
        onto = made.text
    return onto
