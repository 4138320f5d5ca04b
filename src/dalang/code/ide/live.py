"""Tell a page when a repository's refs move, whoever moved them. It costs nothing once closed."""

import asyncio
import hashlib
import os
from collections.abc import AsyncGenerator
from contextlib import closing
from pathlib import Path

from dalang.base.projects.api import Project
from dalang.system.watch import watch

_SETTLE_SECONDS = 0.2
_REFS = ("refs/heads", "refs/remotes", "refs/tags")


async def ref_states(project: Project) -> AsyncGenerator[str, None]:
    """A digest of the branches, tags and checkouts: now, and whenever it differs."""
    git_dir, stirred, last = Path(project.git_dir), asyncio.Event(), None
    with closing(watch([git_dir], lambda _new_folder: stirred.set())) as watching:
        while True:
            stirred.clear()
            watching.include(await asyncio.to_thread(_folders, git_dir))
            if (digest := await _digest(project)) != last:
                yield (last := digest)
            await stirred.wait()
            await asyncio.sleep(_SETTLE_SECONDS)


def _folders(git_dir: Path) -> list[Path]:
    below = [
        Path(parent) for top in (*_REFS, "reftable") for parent, _, _ in os.walk(git_dir / top)
    ]
    return [git_dir / "refs", git_dir / "worktrees", *git_dir.glob("worktrees/*"), *below]


async def _digest(project: Project) -> str:
    refs = await project.git.attempt("for-each-ref", "--format=%(objectname) %(refname)", *_REFS)
    checkouts = await project.git.attempt("worktree", "list", "--porcelain")
    return hashlib.sha256(refs.stdout + checkouts.stdout).hexdigest()
