"""Commit what an agent left uncommitted, if the whole of its work then passes the inspection."""

import os
from collections.abc import Awaitable, Callable

from dalang.core.app import App
from dalang.runs.worktrees.api import CommandFailed, Workspace, clear_stale_locks, work_among
from dalang.system.git import Git, name_some, nul_joined
from dalang.system.git_commit import loose_commit
from dalang.system.git_snapshot import own_dir, stage, unhide
from dalang.system.git_status import Change, Status, read_status, unfinished_operation
from dalang.system.git_submodules import declared_submodules
from dalang.system.plain_files import read_plain
from dalang.work.inspection import left_behind, off_branch
from dalang.work.inspection.findings import Finding, Refused
from dalang.work.inspection.hooks import hook_command, hooked_message
from dalang.work.inspection.service import Target, inspect, not_allowed
from dalang.work.inspection.settings import InspectionSettings
from dalang.work.inspection.work import Work

#: Gives the message for a commit of a tree, after its parent.
Describer = Callable[[str, str], Awaitable[str]]


async def commit_leftovers(app: App, work: Work, target: Target, describe: Describer) -> str:
    """Returns the branch's tip, or raises `Refused`. The caller holds the worktree's lock.

    Nothing is signed, since a signer may wait for a passphrase; the merge queue signs the merge.
    """
    git = Git(work.worktree.path(app.home))
    if (git.folder / ".git").is_dir():
        raise Refused(
            f"{git.folder} was made a repository of its own. Move its .git folder out, and run "
            f"`git -C {work.worktree.project.path} worktree repair {git.folder}`."
        )
    await clear_stale_locks(app, work.worktree)
    await unhide(git)
    status = await _settle(app, work, git)
    commit, tree = await _inspected(app, work, git, status, target, describe)
    if commit == status.head:
        return commit
    workspace = Workspace.of(app, work.worktree)
    if hook := await hook_command(workspace, "pre-commit"):
        # A hook that formats files gets to see its own result, as it would from a person.
        for _ in range(2):
            refusal, seen = await _run_hook(app, work, hook, tree), tree
            status = await _settle(app, work, git)
            commit, tree = await _inspected(app, work, git, status, target, describe)
            if tree == seen or not refusal:
                break
        if refusal:
            await _unstage(git, await _new_in_index(git))
            raise Refused(findings=[Finding(_hook_key(tree), refusal)])
    if commit != status.head:
        commit = await _with_hooked_message(app, work, workspace, commit)
    await git.run("update-ref", "-m", "commit: by Dalang", "HEAD", commit, str(status.head))
    if operation := unfinished_operation(own_dir(git.folder)):
        await git.run(operation, "--quit")
    return commit


async def _settle(app: App, work: Work, git: Git) -> Status:
    """Bring the worktree to its own branch, with nothing staged that is not work."""
    status, own, branch = await read_status(git), own_dir(git.folder), work.worktree.branch
    if conflicts := [change.path for change in status.changes if change.conflicted]:
        raise Refused(f"These files still have conflicts: {name_some(conflicts)}.")
    operation = unfinished_operation(own)
    if operation == "rebase" or (own / "sequencer").exists():
        raise Refused(
            f"The worktree is in the middle of a {operation or 'cherry-pick'}. Finish or abort it."
        )
    if status.head is None:
        raise Refused(f"The worktree is on a branch with no commit. Switch back to {branch}.")
    if status.branch != branch:
        await _return_to_branch(git, branch)
    wanted = {change.path for change in await _wanted(app, work, git, status.changes)}
    if unwanted := [c.path for c in status.changes if c.staged and c.path not in wanted]:
        await _unstage(git, unwanted)
        return await read_status(git)
    return status


async def _return_to_branch(git: Git, branch: str) -> None:
    """The agent moved to another branch, or none. That one may be the user's, so leave it be."""
    tip = await git.commit_of(f"refs/heads/{branch}")
    if tip and not await git.is_ancestor(tip, "HEAD"):
        raise Refused(
            f"The worktree has left the branch {branch}, and lacks some of its commits. Switch "
            "back to it, or merge it."
        )
    await git.run("update-ref", f"refs/heads/{branch}", "HEAD")
    await git.run("symbolic-ref", "HEAD", f"refs/heads/{branch}")


async def _wanted(app: App, work: Work, git: Git, changes: list[Change]) -> list[Change]:
    wanted = work_among(app, work.worktree, changes)
    return [c for c in wanted if not (c.submodule and await _is_stray(work, git, c))]


async def _is_stray(work: Work, git: Git, submodule: Change) -> bool:
    """A nested repository that `git add` took for one, or one that a merge has left behind."""
    path = submodule.path
    if not (git.folder / path / ".git").exists():
        return False
    if path not in await declared_submodules(git, ""):
        return True
    at_first = await git.attempt("rev-parse", f"{work.worktree.base_commit}:{path}")
    at_present = await git.attempt("-C", path, "rev-parse", "HEAD")
    return not submodule.staged and at_first.text == at_present.text


async def _inspected(
    app: App, work: Work, git: Git, status: Status, target: Target, describe: Describer
) -> tuple[str, str]:
    """Stage the work. Gives its commit, which no branch has yet, and its tree."""
    wanted = await _wanted(app, work, git, status.changes)
    largest = app.settings.of(InspectionSettings).largest_file
    huge = await left_behind.huge_leftovers(work, git, [c.path for c in wanted], largest)
    found = await left_behind.inner_repositories(work, git, status.changes)
    found += await left_behind.edited_packages(app, work)
    found = not_allowed(work, [*huge.values(), *found])
    # One that is held back is not even copied into the repository.
    if unstaged := [c.path for c in wanted if c.unstaged and huge.get(c.path) not in found]:
        await stage(git, unstaged)
    commit, tree = await _draft(git, str(status.head), describe, has_changes=bool(wanted))
    found += await left_behind.stashed_work(work, commit)
    found += await left_behind.side_branches(work, commit)
    found += await off_branch.left_at_removal(work, commit)
    found += await inspect(app, work, commit, target, is_draft=commit != status.head)
    if found := not_allowed(work, found):
        # Or adding one to .gitignore would not keep it out.
        await _unstage(git, await _new_in_index(git))
        raise Refused(findings=found)
    return commit, tree


async def _draft(git: Git, head: str, describe: Describer, *, has_changes: bool) -> tuple[str, str]:
    merged = read_plain(own_dir(git.folder) / "MERGE_HEAD").decode(errors="replace").split()
    if not (has_changes or merged):
        return head, ""
    tree = await git.text("write-tree")
    if not merged and tree == await git.text("rev-parse", f"{head}^{{tree}}"):
        return head, tree
    return await loose_commit(git, tree, head, *merged, message=await describe(head, tree)), tree


async def _new_in_index(git: Git) -> list[str]:
    """Less those that would be forgotten once unstaged: ignored, or outside a sparse checkout."""
    new = await git.fields(
        "diff", "--cached", "--name-only", "-z", "--no-renames", "--diff-filter=A"
    )
    ignored = await git.fields("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
    return sorted(path for path in set(new) - set(ignored) if os.path.lexists(git.folder / path))


async def _unstage(git: Git, paths: list[str]) -> None:
    if paths:
        await git.run(
            *("--literal-pathspecs", "reset", "-q", "--pathspec-from-file=-"),
            "--pathspec-file-nul",
            stdin=nul_joined(paths),
        )


async def _with_hooked_message(app: App, work: Work, workspace: Workspace, draft: str) -> str:
    git = Git(workspace.path)
    parents, _, message = (await git.text("log", "-1", "--format=%P%n%B", draft)).partition("\n")
    try:
        hooked = await hooked_message(app, work, workspace, f"{message.strip()}\n")
    except Refused:
        await _unstage(git, await _new_in_index(git))
        raise
    if hooked.strip() == message.strip():
        return draft
    return await loose_commit(git, draft, *parents.split(), message=hooked)


def _hook_key(tree: str) -> str:
    return f"hook:{tree}"


async def _run_hook(app: App, work: Work, command: str, tree: str) -> str | None:
    """Returns its refusal."""
    if not not_allowed(work, [Finding(_hook_key(tree), "")]):
        return None
    seconds = app.settings.of(InspectionSettings).hook_timeout
    try:
        await Workspace.of(app, work.worktree).run("pre-commit", command, seconds)
    except CommandFailed as failure:
        return f"The repository's hook refuses the uncommitted changes. {failure.message}\n"
    return None
