"""Give a rebuilt worktree what was kept of it. Whatever does not go back stays kept."""

import asyncio
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.home import Home
from dalang.runs.worktrees.kept.backup import SUBMODULES
from dalang.runs.worktrees.kept.store import Kept, all_kept
from dalang.runs.worktrees.models import Worktree
from dalang.runs.worktrees.provided import Provided
from dalang.system.git import Git
from dalang.system.git_collisions import with_parents


async def give_back(
    app: App, worktree: Worktree, *, is_fresh: bool = False, is_set_up: bool = False
) -> None:
    """Safe to repeat. In a fresh worktree every file is in git, so one may be replaced."""
    owed = [kept for kept in await asyncio.to_thread(all_kept, app.home, worktree.id) if kept.owed]
    if not owed:
        return
    head = await Git(worktree.path(app.home)).commit_of("HEAD") if is_fresh else None
    for kept in owed:
        is_as_left = head is not None and head == kept.head and kept is owed[0]
        try:
            await asyncio.to_thread(_give_back, app.home, worktree, kept, is_as_left, is_set_up)
        except OSError as error:
            raise Conflict(
                f"The files in {kept.files(app.home)} could not be put back: {error}. Mend that, "
                f"or give them up with `dalang storage forget {kept.id}`."
            ) from error


def _give_back(
    home: Home, worktree: Worktree, kept: Kept, is_as_left: bool, is_set_up: bool
) -> None:
    provided = Provided(home, worktree)
    record = provided.record
    if kept.id.endswith(record.id):  # of a removal that was called off, so they never left
        return
    # First, so that no kill leaves them to pass for work.
    record.copies = dict.fromkeys(kept.copies) | record.copies
    record.made = dict.fromkeys(kept.made if is_set_up else ()) | record.made
    record.save(home, worktree)
    waiting = {SUBMODULES, *(() if is_set_up else kept.after_setup)}
    mover = _Mover(
        kept.files(home),
        provided.checkout,
        waiting,
        set(kept.copies),
        lambda path: is_as_left or provided.is_untouched(path),
    )
    mover.move_contents("")
    kept.owed = bool(kept.after_setup) and not is_set_up
    kept.save(home)


class _Mover:
    def __init__(
        self,
        source: Path,
        target: Path,
        waiting: set[str],
        copies: set[str],
        may_replace: Callable[[str], bool],
    ) -> None:
        """The `copies` stay in the source as well: `setup` may yet overwrite them."""
        self._source, self._target, self._may_replace = source, target, may_replace
        self._waiting, self._copies = waiting, copies
        self._divided = {above for path in waiting | copies for above in with_parents(path)[1:]}

    def move_contents(self, folder: str) -> None:
        for name in os.listdir(self._source / folder):
            if (path := os.path.join(folder, name)) not in self._waiting:
                self._move(path)

    def _move(self, path: str) -> None:
        source, target = self._source / path, self._target / path
        if _is_folder(source) and path in self._divided and not os.path.lexists(target):
            target.mkdir()
        if _is_folder(source) and _is_folder(target):
            self.move_contents(path)
            return
        if os.path.lexists(target):
            if _is_folder(target) or not self._may_replace(path):
                return
            target.unlink()
        if path in self._copies and not _is_folder(source):
            shutil.copy2(source, target, follow_symlinks=False)
        else:
            shutil.move(source, target)


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()
