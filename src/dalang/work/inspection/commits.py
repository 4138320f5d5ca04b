"""Which commits of a branch are the task's own, however the others got there.

A commit is known by its author, date and subject, which a rebase or a cherry-pick keeps. It is the
task's if the worktree's logs show it being written. Otherwise it is somebody else's if it is older
than the task, or is on another branch, or once was on the target.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from dalang.system.git import Git
from dalang.work.inspection.findings import digest
from dalang.work.inspection.work import Work

_WRITTEN = re.compile(r"(commit|commit \((initial|merge)\)|revert): |.*: Merge made by ")
_FORMAT = "--format=%H%x00%at%x00%ae%x00%s%x00%gs"
_MOST_LOGGED = 5000


@dataclass(frozen=True)
class Commit:
    id: str
    authored: int
    author: str
    subject: str
    #: In a ref's log: the command that moved the ref here.
    cause: str

    @property
    def fingerprint(self) -> str:
        return digest(str(self.authored), self.author, self.subject)

    @property
    def was_written_here(self) -> bool:
        return _WRITTEN.match(self.cause) is not None


async def log(git: Git, *args: str, revisions: Sequence[str] = ()) -> list[Commit]:
    """Revisions that do not exist are passed over."""
    listing = await git.run(
        *("log", "-z", "--no-show-signature", "--ignore-missing", _FORMAT, *args, "--stdin", "--"),
        stdin=os.fsencode("".join(f"{revision}\n" for revision in revisions)),
    )
    fields = listing.stdout.decode(errors="replace").split("\0")
    rows = (fields[at : at + 5] for at in range(0, len(fields) - 1, 5))
    return [Commit(commit, int(at or 0), *rest) for commit, at, *rest in rows]


async def reflog(git: Git, *refs: str) -> list[Commit]:
    """Newest first."""
    return await log(git, "--walk-reflogs", f"--max-count={_MOST_LOGGED}", revisions=refs)


async def written_in(work: Work) -> set[str]:
    """The fingerprints of the commits that its worktree is known to have written."""
    refs = [f"refs/heads/{worktree.branch}" for worktree in work.lineage]
    heads = [f"worktrees/{work.guard.own.name}/HEAD"] if work.guard else []
    moves = await reflog(work.git, *refs, *heads, *work.made)
    written = [move for move in moves if move.was_written_here]
    stamps = {(commit.authored, commit.author) for commit in written}
    amended = (m for m in moves if "(amend)" in m.cause and (m.authored, m.author) in stamps)
    return {commit.fingerprint for commit in (*written, *amended)}


async def foreign_among(work: Work, commits: list[Commit], target: str, tip: str) -> list[Commit]:
    """Of commits that the worktree is not known to have written."""
    if not commits:
        return []
    worktree, git = work.worktree, work.git
    inherited = {
        commit.fingerprint
        for each in work.lineage
        if each.start_commit
        for commit in await log(git, revisions=[each.start_commit, f"^{each.base_commit}"])
    }
    names = dict.fromkeys([target, worktree.base_branch])
    logged = (f"refs/{place}/{name}" for name in names for place in ("heads", "remotes/origin"))
    earlier = [move.id for move in await reflog(git, *logged, "refs/stash")]
    others = await log(
        git,
        f"--max-age={min(commit.authored for commit in commits)}",
        *_other_refs(work),
        revisions=[*earlier, worktree.base_commit, f"^{tip}"],
    )
    elsewhere = {commit.fingerprint for commit in others}
    return [
        commit
        for commit in commits
        if commit.fingerprint not in inherited
        if commit.fingerprint in elsewhere
        or (worktree.has_history and commit.authored < work.since)
    ]


async def history_apart(work: Work, source: str, refs: Sequence[str], tip: str) -> list[str]:
    """The newest commits that the branch has taken from `refs`, and that `tip` lacks."""
    git = work.git
    if not refs or not await log(git, "-n1", revisions=[*refs, f"^{tip}"]):
        return []
    new = await log(git, "--topo-order", revisions=[source, f"^{tip}"])
    unshared = {
        commit.id for commit in await log(git, revisions=[source, *(f"^{r}" for r in (tip, *refs))])
    }
    # The task's own commits are there too, once it has landed there.
    own = work.own_commits | await written_in(work)
    return await _newest(git, [c for c in new if c.id not in unshared and c.fingerprint not in own])


async def replaced_history(work: Work, source: str, tip: str) -> list[str]:
    """The newest commits of the branch that the target now has in another form.

    That is what `git pull --rebase` or an amended commit leaves. None if one was dropped outright.
    """
    git, own = work.git, work.own_commits
    new = await log(git, "--topo-order", revisions=[source, f"^{tip}"])
    if all(commit.fingerprint in own for commit in new):
        return []
    own = own | await written_in(work)
    others = [commit for commit in new if commit.fingerprint not in own]
    unlike = await log(git, "--cherry-pick", "--right-only", "--no-merges", f"{tip}...{source}")
    theirs = {commit.fingerprint for commit in await log(git, revisions=[tip, f"^{source}"])}
    if not others or any(c.fingerprint not in own and c.fingerprint not in theirs for c in unlike):
        return []
    tips = await _newest(git, others)
    beneath = await log(git, revisions=[*tips, f"^{tip}"])
    return [] if any(commit.fingerprint in own for commit in beneath) else tips


async def _newest(git: Git, commits: list[Commit]) -> list[str]:
    ids = [commit.id for commit in commits[:1000]]
    return (await git.text("merge-base", "--independent", *ids)).split() if ids else []


def _other_refs(work: Work) -> list[str]:
    ours = [f"refs/heads/{worktree.branch}" for worktree in work.lineage]
    ours += sorted(work.made)
    ours += [ref.replace("refs/heads/", "refs/remotes/*/", 1) for ref in ours]
    excluded = [f"--exclude={ref}" for ref in ours]
    kinds = ("heads", "remotes", "tags")
    return [word for kind in kinds for word in (*excluded, f"--glob=refs/{kind}")]


def name_commits(commits: Sequence[Commit]) -> str:
    named = ", ".join(f'{commit.id[:8]} "{commit.subject[:60]}"' for commit in commits[:3])
    return named + (f" and {len(commits) - 3:,} more" if len(commits) > 3 else "")
