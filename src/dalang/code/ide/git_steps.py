"""The git commands of an operation, in a worktree that is the operation's own."""

from dalang.code.ide.models import Operation, OperationKind
from dalang.core.errors import Conflict
from dalang.system.git import SLOW_SECONDS, Git, GitError, name_some, printable
from dalang.system.git_snapshot import own_dir
from dalang.system.git_status import read_status, unfinished_operation
from dalang.work.landing.api import PLAIN

#: Of those that are shown. All are checked for markers.
MOST_CONFLICTS = 200


class Unresolved(Conflict):
    """The worktree is not ready to go on."""


async def begin(git: Git, operation: Operation) -> list[str]:
    """From the branch's old tip. Returns the files that conflict; with none, HEAD is the result."""
    other = str(operation.other)
    if operation.kind is OperationKind.DROP:
        return await _run(git, "rebase", "--rebase-merges", "--onto", f"{other}^", other)
    if operation.kind is OperationKind.REBASE:
        return await _run(git, "rebase", other)
    plainly = ("--ff", "--commit", "--no-squash", "--no-verify-signatures")
    return await _run(git, "merge", *plainly, "--message", operation.title, other)


async def start_over(git: Git, operation: Operation, branch: str) -> None:
    while unfinished := unfinished_operation(own_dir(git.folder)):
        await git.run(unfinished, "--quit")
    await git.run("checkout", "--quiet", "--force", "-B", branch, operation.before, "--")


async def go_on(git: Git, operation: Operation) -> list[str]:
    """After a conflict was resolved. Returns the files of the next one, if a rebase meets one."""
    changes = (await read_status(git)).changes
    if left := [c.path for c in changes if c.conflicted or (c.unstaged and not c.untracked)]:
        raise Unresolved(f"Not yet resolved and added with `git add`: {name_some(left)}.")
    found = await git.attempt("grep", "--cached", "-lzE", "^(<{7}|>{7}) ", timeout=SLOW_SECONDS)
    if marked := sorted(set(found.text.split("\0")).intersection(operation.conflicts)):
        raise Unresolved(f"Conflict markers are still in {name_some(marked)}.")
    try:
        match unfinished_operation(own_dir(git.folder)):
            case "merge":
                return await _run(git, "commit", "--quiet", "--message", operation.title)
            case "rebase":
                return await _run(git, "rebase", "--continue")
    except GitError as error:  # failing would throw the resolution away
        raise Unresolved(error.message) from error
    return []


async def result(git: Git, operation: Operation) -> str:
    """HEAD, if it is what was asked for. Whoever resolved a conflict may have aborted instead."""
    head, other = await git.text("rev-parse", "HEAD"), str(operation.other)
    has_other = await git.is_ancestor(other, head)
    if operation.kind is OperationKind.DROP:
        is_right = not has_other and await git.is_ancestor(f"{other}^", head)
    else:
        is_right = has_other and (
            operation.rewrites or await git.is_ancestor(operation.before, head)
        )
    if not is_right:
        raise Conflict(f"It was abandoned in its worktree, so {operation.branch} is unchanged.")
    return head


async def _run(git: Git, *args: str) -> list[str]:
    done = await git.attempt(
        *(argument for item in PLAIN for argument in ("-c", item)),
        *args,
        timeout=SLOW_SECONDS,
        env={**await git.identity(), "GIT_EDITOR": "true", "GIT_SEQUENCE_EDITOR": "true"},
    )
    if done.ok:
        return []
    if files := [printable(c.path) for c in (await read_status(git)).changes if c.conflicted]:
        return files
    raise GitError(f"git could not {args[0]}.\n{done.complaint}")
