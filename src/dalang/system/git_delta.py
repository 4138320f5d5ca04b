"""Whether a branch has a change, judged by content, so that a squash or a rebase hides nothing."""

import os
from collections import Counter
from dataclasses import dataclass, replace

from dalang.system.git import Git
from dalang.system.git_commit import loose_commit
from dalang.system.git_merge_tree import Merged, merge_tree
from dalang.system.git_patches import PATCH, changed_lines

#: Of the commits that touch a change's files, so many of the newest are tested.
_MOST_TESTED = 20
_MOST_COMPARED_FILES, _LARGEST_PATCH = 500, 8 * 1024 * 1024
#: How many copies of each line each file gains or loses.
_Lines = Counter[tuple[str, str]]
_IS_REVERT = ("--grep=This reverts commit", "--grep=^Revert")


async def files_between(git: Git, before: str, after: str) -> frozenset[str]:
    """Empty if git has collected either commit."""
    listing = await git.attempt("diff-tree", "-r", "-z", "--name-only", before, after, "--")
    return frozenset(os.fsdecode(listing.stdout).split("\0")[:-1])


async def apply_onto(git: Git, before: str, after: str, commit: str) -> Merged:
    """The files of `commit`, with the change from `before` to `after` made in them."""
    ours, theirs = [await loose_commit(git, files, before) for files in (commit, after)]
    return await merge_tree(git, ours, theirs)


async def has_tree(git: Git, commit: str, merged: Merged) -> bool:
    """Whether that merge left the commit's files as they were."""
    return not merged.conflicts and merged.tree == await git.text("rev-parse", f"{commit}^{{tree}}")


@dataclass(frozen=True)
class Delta:
    """The change from one commit to another."""

    git: Git
    before: str
    after: str
    files: frozenset[str]

    @classmethod
    async def of(cls, git: Git, before: str | None, after: str | None) -> "Delta | None":
        files = before and after and await files_between(git, before, after)
        return cls(git, before, after, files) if before and after and files else None

    @property
    def undoing(self) -> "Delta":
        return replace(self, before=self.after, after=self.before)

    async def is_in(self, commit: str) -> bool:
        """All of it is there. False also once its lines have been edited again."""
        merged = await apply_onto(self.git, self.before, self.after, commit)
        return await has_tree(self.git, commit, merged)

    async def is_mostly_in(self, commit: str) -> bool:
        """More than half of the lines that it adds and removes."""
        own, made = [await self._lines(self.before, each) for each in (self.after, commit)]
        return 2 * ((+own & +made) + (-own & -made)).total() > (+own + -own).total()

    async def is_largely_in(self, commit: str) -> bool:
        """Whole, which also tells of binary files, or by most of its lines."""
        return await self.is_in(commit) or await self.is_mostly_in(commit)

    async def is_made_between(self, old: str, new: str) -> bool:
        if await self.is_in(new):
            return not await self.is_in(old)
        return bool(await self._completing([(old, new)]))

    async def arrival(self, since: str, tip: str) -> str | None:
        """The commit after `since` with which the tip got all of it."""
        commits = (await self.touching(since, tip))[::-1]
        by_lines = await self._completing([(f"{each}^", each) for each in commits])
        for commit in commits:
            if commit in by_lines or await self.is_in(commit):
                return commit
        return None

    async def merged_at(self, tip: str) -> str:
        """The tip's own commit that has brought `after`, which must be an ancestor of the tip."""
        descendants = await self.git.text("rev-list", "--ancestry-path", tip, f"^{self.after}")
        own = await self.git.text("rev-list", "--first-parent", tip, f"^{self.before}")
        having = {self.after, *descendants.split()}
        return [each for each in own.split() if each in having][-1]

    async def is_left_out_of(self, merge: str) -> bool:
        """It took the commits and none of their changes, as `git merge -s ours` does."""
        changed = await files_between(self.git, f"{merge}^", merge)
        return self.files.isdisjoint(changed) and not await self.is_in(merge)

    async def revert(self, since: str, tip: str) -> str | None:
        """The revert after `since` that took it off for good. An edit of its lines is none."""
        reverts = await self._commits(since, tip, "--full-history", "--topo-order", *_IS_REVERT)
        by_lines = await self.undoing._completing([(f"{each}^", each) for each in reverts[::-1]])
        for revert in reverts:
            if revert in by_lines or await self.undoing.is_made_between(f"{revert}^", revert):
                return None if await self.arrival(revert, tip) else revert
        return None

    async def undone_at(self, since: str, tip: str) -> str | None:
        """The commit after `since` that has undone the last of it, whatever its message says."""
        commit = await self.undoing.arrival(since, tip)
        if not commit or await self.arrival(commit, tip) or await self._is_moved_by(commit):
            return None
        # A file that was developed further, and deleted one day, was not reverted.
        is_edited = (await apply_onto(self.git, self.after, self.before, f"{commit}^")).conflicts
        is_exact = not is_edited or await self.undoing._completing([(f"{commit}^", commit)])
        return commit if is_exact else None

    async def _is_moved_by(self, commit: str) -> bool:
        """It renames one of its files, or puts most of its lines in others."""
        step = (f"{commit}^", commit)
        renamed = await self.git.fields(
            "diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status", *step
        )
        if not self.files.isdisjoint(renamed[1::3]):
            return True
        others = await files_between(self.git, *step) - self.files
        if not others or len(others | self.files) > _MOST_COMPARED_FILES:
            return False
        own = {text for _, text in +await self._lines(self.before, self.after)}
        added = {text for _, text in +await replace(self, files=others)._lines(*step)}
        return 2 * len(own & added) > len(own)

    async def touching(self, since: str, tip: str) -> list[str]:
        """The tip's own commits after `since` that change one of its files, newest first."""
        return await self._commits(since, tip, "--first-parent")

    async def _commits(self, since: str, tip: str, *options: str) -> list[str]:
        listing = await self.git.text(
            *("--literal-pathspecs", "rev-list", f"-n{_MOST_TESTED}", "--min-parents=1"),
            *(*options, "--stdin"),
            stdin=os.fsencode("\n".join([tip, f"^{since}", "--", *self.files, ""])),
        )
        return listing.split()

    async def _completing(self, steps: list[tuple[str, str]]) -> set[str]:
        """The ends of the runs of these steps that add and remove exactly its lines.

        After a conflict was resolved by hand, only the lines tell that it is the same change.
        """
        if not steps or len(self.files) > _MOST_COMPARED_FILES:
            return set()
        own, runs, ends = await self._lines(self.before, self.after), [], set[str]()
        for old, new in steps:
            lines = await self._lines(old, new)
            runs.append(_Lines())
            for run in runs:
                run.update(lines)
            if any(own.values()) and own in runs:
                ends.add(new)
        return ends

    async def _lines(self, old: str, new: str) -> _Lines:
        patch = await self.git.run(
            *("--literal-pathspecs", "diff-tree", "-r", *PATCH, old, new, "--", *self.files),
            largest=_LARGEST_PATCH,
        )
        counts = _Lines()
        for line in [] if patch.is_cut else changed_lines(patch.stdout):
            if line.text:
                counts[line.path, line.text] += 1 if line.added else -1
        return counts
