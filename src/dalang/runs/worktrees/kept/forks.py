"""A fork gets its own copy of the files that its parent has outside git."""

import asyncio
import os
import shutil
from pathlib import Path

from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.home import Home
from dalang.runs.worktrees.kept.backup import compare_with_last_copy, gather_into
from dalang.runs.worktrees.kept.store import Kept, all_kept
from dalang.runs.worktrees.models import Worktree
from dalang.runs.worktrees.provided import Provided
from dalang.system.git_snapshot import Comparison


async def copy_for_fork(app: App, parent: Worktree, fork_id: str) -> None:
    """Its first building gets them. The caller holds the parent's lock."""
    is_there = parent.on_disk and parent.path(app.home).is_dir()
    compared = await compare_with_last_copy(app, parent) if is_there else None
    ids = {"worktree_id": fork_id, "task_id": fork_id, "project_id": parent.project_id}
    kept = Kept(id=f"{fork_id}-forked", kept_at=app.clock(), **ids)
    try:
        await asyncio.to_thread(_copy, app.home, parent, kept, compared)
    except OSError as error:
        for each in all_kept(app.home, fork_id):
            shutil.rmtree(each.folder(app.home), ignore_errors=True)
        raise Conflict(
            f"The files that {parent.id} has outside git could not be copied: {error}. Mend that, "
            "then fork again."
        ) from error


def _copy(home: Home, parent: Worktree, kept: Kept, compared: Comparison | None) -> None:
    if compared:
        gather_into(home, kept, parent, Provided(home, parent), compared)
        _unshare(kept.files(home))
    for number, owed in enumerate(each for each in all_kept(home, parent.id) if each.owed):
        names = {"id": f"{kept.id}-{number}", "worktree_id": kept.worktree_id}
        copy = owed.model_copy(update={**names, "task_id": kept.task_id})
        try:
            shutil.copytree(owed.files(home), copy.files(home), symlinks=True)
        finally:
            copy.save(home)


def _unshare(top: Path) -> None:
    """Through a hard link, each would edit the other's file."""
    spare = top.with_name("copy")
    for folder, _, names in os.walk(top):
        for file in (Path(folder, name) for name in names):
            shutil.copy2(file, spare, follow_symlinks=False)
            spare.replace(file)
