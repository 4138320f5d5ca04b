"""Merging two commits in memory, which touches no checkout and no index. It needs git 2.38."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from dalang.system.git import Git, GitError


@dataclass(frozen=True)
class Merged:
    tree: str
    conflicts: list[str]


async def merge_tree(git: Git, ours: str, theirs: str) -> Merged:
    done = await git.attempt(
        "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs
    )
    # It exits with 1 for a conflict, but also for a commit that it cannot find.
    if done.code > 1 or not done.stdout:
        raise GitError(f"git merge-tree failed in {git.folder}: {done.complaint}")
    tree, *conflicts = filter(None, os.fsdecode(done.stdout).split("\0"))
    return Merged(tree, conflicts)


@contextmanager
def leaving_nothing(git_dir: Path, scratch: Path) -> Iterator[Git]:
    """A git whose new objects go to a folder of their own, so that the repository does not grow."""
    with tempfile.TemporaryDirectory(dir=scratch, prefix="objects-") as objects:
        (info := Path(objects, "info")).mkdir()
        (info / "alternates").write_bytes(bytes(git_dir / "objects"))
        yield Git(git_dir, {"GIT_OBJECT_DIRECTORY": objects})
