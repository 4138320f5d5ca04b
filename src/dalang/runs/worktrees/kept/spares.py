"""A file that is too much for a snapshot gets a second name, which outlives its deletion."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from dalang.core.app import App
from dalang.runs.worktrees.kept.store import Kept, link
from dalang.runs.worktrees.models import Worktree

#: For each worktree. Beyond it, deleting a file must free its space.
MOST_BYTES = 1024**3
_NAME = "spares"


def keep_spares(app: App, worktree: Worktree, paths: Iterable[str]) -> None:
    kept = Kept.of(app.home, worktree, _NAME, app.clock())
    checkout, files = worktree.path(app.home), kept.files(app.home)
    for path in paths:
        with suppress(OSError):  # the file itself is still kept when its worktree goes
            if (checkout / path).is_file():
                link(checkout / path, files / path, or_copy=False)
    sizes = {spare: spare.lstat().st_size for spare in _spares(files)}
    total = sum(sizes.values())
    for spare in sorted(sizes, key=sizes.__getitem__, reverse=True):
        # Never one whose other name has gone.
        if total > MOST_BYTES and spare.lstat().st_nlink > 1:
            spare.unlink()
            total -= sizes[spare]
    kept.save(app.home)


def drop_needless_spares(app: App, worktree: Worktree) -> None:
    """At a removal, those of files that are still there: these have just been kept."""
    kept = Kept.of(app.home, worktree, _NAME, app.clock())
    checkout, files = worktree.path(app.home), kept.files(app.home)
    for spare in _spares(files):
        with suppress(OSError):
            if os.path.samestat(spare.lstat(), (checkout / spare.relative_to(files)).lstat()):
                spare.unlink()
    kept.save(app.home)


def _spares(files: Path) -> Iterator[Path]:
    return (Path(folder, name) for folder, _, names in os.walk(files) for name in names)
