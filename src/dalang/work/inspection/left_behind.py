"""Work in a worktree that no commit of its branch would hold."""

from collections.abc import Sequence
from itertools import pairwise

from dalang.core.app import App
from dalang.runs.worktrees.api import Owner, Provided, patched_packages
from dalang.system.git import Git, printable
from dalang.system.git_status import Change
from dalang.work.inspection import text
from dalang.work.inspection.carried import has_stash_entry, is_in_the_work
from dalang.work.inspection.commits import log, name_commits, reflog, written_in
from dalang.work.inspection.contents import filtered_among
from dalang.work.inspection.findings import Finding, digest
from dalang.work.inspection.work import Work


async def stashed_work(work: Work, head: str) -> list[Finding]:
    """An entry that was applied and never dropped is no loss."""
    return [
        Finding(
            f"stash:{commit}",
            f'Work is still stashed ({commit[:8]} "{message[:60]}"), and would not land. Bring it '
            f"back with `git stash apply {commit[:8]}`, or drop it if it is not needed.",
        )
        for commit, message in (work.guard.stashed() if work.guard else {}).items()
        if not await has_stash_entry(work, head, commit)
    ]


async def left_detached(work: Work) -> list[str]:
    """The commits at which the worktree left a detached HEAD, having written there."""
    moves = await reflog(work.git, f"worktrees/{work.guard.own.name}/HEAD") if work.guard else []
    return [
        before.id
        for move, before in pairwise(moves)
        if before.was_written_here and move.cause.startswith(f"checkout: moving from {before.id} ")
    ]


async def side_branches(work: Work, head: str) -> list[Finding]:
    """Commits that the agent wrote on a branch of its own making, or on none, and never merged."""
    made = [ref for ref in work.made if not ref.startswith("refs/tags/")]
    made += await left_detached(work)
    tips = await log(work.git, "--no-walk", revisions=made) if made else []
    lacking = []
    for tip in tips:  # such as a backup from before a squash
        shared = (await work.git.attempt("merge-base", tip.id, head)).text
        if shared not in ("", tip.id) and not await is_in_the_work(work, head, [shared, tip.id]):
            lacking.append(tip.id)
    if not lacking:
        return []
    unmerged = await log(work.git, revisions=[*lacking, f"^{head}"])
    copies = await log(work.git, revisions=[head, f"^{work.worktree.base_commit}"])
    missing = await written_in(work) - {commit.fingerprint for commit in copies}
    if not (left := [commit for commit in unmerged if commit.fingerprint in missing]):
        return []
    return [
        Finding(
            f"unmerged:{digest(*sorted(commit.id for commit in left))}",
            f"{name_commits(left)} would not land, being only on a side branch or on none. Merge "
            f"it into {work.worktree.branch}. If it is not needed, delete its branch, or say so.",
        )
    ]


async def inner_repositories(work: Work, git: Git, changes: Sequence[Change]) -> list[Finding]:
    """A clone that was only read is nobody's work."""
    found, provided = [], Provided(work.home, work.worktree)
    for change in changes:
        path = change.path.rstrip("/")
        is_nested = change.path.endswith("/") and provided.owner(change) is Owner.WORK
        if not ((is_nested or change.submodule) and (git.folder / path / ".git").exists()):
            continue
        has_work = (await git.attempt("-C", path, "status", "--porcelain")).stdout
        remedy = "is a submodule with changes that are not committed and pushed in it. Do that"
        if is_nested:
            unpushed = ("rev-list", "-n1", "HEAD", "--branches", "--not", "--remotes")
            has_work = has_work or (await git.attempt("-C", path, *unpushed)).stdout
            remedy = "is a git repository of its own, so its files would not land. Remove its .git"
        if has_work:
            words = f"{printable(path)} {remedy}, or move it out of the worktree."
            found.append(Finding(f"nested:{digest(path)}", words))
    return found


async def edited_packages(app: App, work: Work) -> list[Finding]:
    return [
        Finding(
            f"patched:{digest(file)}",
            f"{printable(file)} was edited during this task. It is in the user's own environment, "
            "so verify would use it and no other clone would. If the task did that, undo it.",
        )
        for file in await patched_packages(app, work.worktree, work.since)
    ]


async def huge_leftovers(
    work: Work, git: Git, paths: Sequence[str], largest: int
) -> dict[str, Finding]:
    """Asked before they are added, which would copy them into the repository."""
    huge = {}
    for path in paths:
        file = git.folder / path
        if file.is_file() and (size := file.lstat().st_size) > largest:
            huge[path] = size
    filtered = await filtered_among(work, list(huge))
    return {p: text.huge_file(printable(p), size) for p, size in huge.items() if p not in filtered}
