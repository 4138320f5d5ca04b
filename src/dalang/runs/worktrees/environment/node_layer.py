"""`ln -s $DALANG_REPO/node_modules` is a common setup. An install would go through that link."""

import os
from pathlib import Path

from dalang.runs.worktrees.environment.generated import entries
from dalang.runs.worktrees.environment.relocation import Relocation
from dalang.runs.worktrees.environment.survey import Survey


def layer_linked_modules(moved: Relocation) -> None:
    """Put a folder of the worktree's own in the link's place, with a link for each package."""
    for folder in Survey.of(moved.worktree).with_file("node_modules"):
        link = moved.worktree / folder / "node_modules"
        if link.is_symlink() and moved.inside(theirs := link.resolve()) is not None:
            link.unlink()
            _link_each(theirs, link, moved)


def _link_each(theirs: Path, ours: Path, moved: Relocation) -> None:
    ours.mkdir()
    for entry in entries(theirs):
        if entry.name == ".bin" or entry.name.startswith("@"):
            _link_each(Path(entry.path), ours / entry.name, moved)
        # The other hidden ones are an installer's records and store, which it would write to.
        elif not entry.name.startswith("."):
            target = Path(os.path.realpath(entry.path))
            is_of_the_workspace = "node_modules" not in target.parts
            (ours / entry.name).symlink_to(moved.path(target) if is_of_the_workspace else target)
