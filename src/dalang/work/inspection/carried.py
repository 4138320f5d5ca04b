"""Other people's changes that the task's files hold or undo, with no commit to show for it.

That is what is left of a stash entry that was applied, or after a soft reset.
"""

from collections.abc import Sequence

from dalang.system.git import name_some
from dalang.system.git_collisions import changed_paths
from dalang.system.git_patches import PATCH, Line, changed_lines
from dalang.work.inspection.commits import Commit, log, name_commits
from dalang.work.inspection.contents import LARGEST_PATCH
from dalang.work.inspection.findings import Finding, digest
from dalang.work.inspection.work import Work

_MOST_COMPARED = 30
_OF_A_COMMIT = ("--root", "--diff-merges=first-parent")


def adopted_ref(worktree_id: str) -> str:
    """The user's uncommitted changes, for a task that was made of them."""
    return f"refs/dalang/adopted/{worktree_id}"


async def carried_stashes(
    work: Work, entries: Sequence[str], fork: str, source: str
) -> list[Finding]:
    parts = [f"{entry}{part}" for entry in entries[:_MOST_COMPARED] for part in ("", "^3")]
    stashes = await log(work.git, "--no-walk", revisions=parts) if parts else []
    return [
        Finding(
            f"carried:{stash.id}",
            f"The work holds the changes of the user's stash entry {name_commits([stash])}. Take "
            "them out.",
        )
        for stash in await _carried(work, stashes, fork, source)
    ]


async def carried_drops(work: Work, dropped: list[Commit], fork: str, source: str) -> list[Finding]:
    return [
        Finding(
            f"carried:{commit.id}",
            f"The work holds the changes of {name_commits([commit])}, which the target does not "
            "have. Take them out.",
        )
        for commit in await _carried(work, dropped[:_MOST_COMPARED], fork, source)
    ]


async def undone_files(work: Work, fork: str, source: str) -> list[Finding]:
    """Files that the target changed meanwhile, and that the task has put back as they were.

    `git reset --soft main` does that, and so does a merge that is resolved as "ours".
    """
    git, base = work.git, work.worktree.base_commit
    if fork == base or not await git.is_ancestor(base, fork):
        return []
    [newest] = await log(git, "-n1", revisions=[fork])
    if newest.fingerprint in work.own_commits:  # it has landed before, and may undo its own work
        return []
    theirs, ours = [await changed_paths(git, base, commit) for commit in (fork, source)]
    if not (undone := sorted(theirs.keys() - ours.keys() - set(work.private_paths))):
        return []
    words = (
        f"It undoes what others changed in {name_some(undone)} since it began. To put that back: "
        f"`git restore --source={fork[:12]} FILE`."
    )
    return [Finding(f"undone:{digest(*undone)}", words)]


async def is_in_the_work(work: Work, head: str, *changes: Sequence[str]) -> bool:
    """Whether `head` has every line of these changes, each given as arguments of `diff-tree`."""
    ours = await _lines(work, work.worktree.base_commit, head)
    theirs = {line for change in changes for line in await _lines(work, *change)}
    return bool(theirs) and theirs <= ours


async def has_stash_entry(work: Work, head: str, entry: str) -> bool:
    parts = await log(work.git, "--no-walk", revisions=[entry, f"{entry}^3"])
    return await is_in_the_work(work, head, *([*_OF_A_COMMIT, part.id] for part in parts))


async def _carried(work: Work, commits: list[Commit], fork: str, source: str) -> list[Commit]:
    if not commits or not (ours := await _lines(work, fork, source)):
        return []
    found, adopted = [], set[Line]()
    # The user handed these over, and may well have stashed their own copy since.
    for given in await log(work.git, "--no-walk", revisions=[adopted_ref(work.lineage[-1].id)]):
        adopted = await _lines(work, *_OF_A_COMMIT, given.id)
    for commit in commits:
        theirs = await _lines(work, *_OF_A_COMMIT, commit.id) - adopted
        if theirs and theirs <= ours:
            found.append(commit)
    return found


async def _lines(work: Work, *what: str) -> set[Line]:
    patch = await work.git.settled(
        "diff-tree", "-r", "--text", *PATCH, *what, largest=LARGEST_PATCH
    )
    return {line for line in changed_lines(patch) if line.text}
