"""The folders under `kept/`. Each describes itself, so it needs no row and outlives a restore."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from dalang.core.home import Home, write_private
from dalang.core.tables import new_id
from dalang.runs.worktrees.file_kinds import is_by_product
from dalang.runs.worktrees.models import Worktree
from dalang.system.git import printable

MOST_NAMED = 200
ABOUT = "about.json"


class Kept(BaseModel):
    id: str
    worktree_id: str
    task_id: str | None
    project_id: str
    kept_at: datetime
    #: The worktree's HEAD when it went.
    head: str | None = None
    #: Whether the next building of the worktree gets the files back.
    owed: bool = False
    #: What goes back only after `setup`, which would overwrite it or trip over it.
    after_setup: list[str] = []
    #: Files of `copy` and of `setup` that were written to. Back in a worktree, they are no work.
    copies: list[str] = []
    made: list[str] = []
    #: Those of `setup`'s that git does not ignore, so that their edits were probably meant to land.
    unignored: list[str] = []
    #: Up to `MOST_NAMED`, by-products last. A repository is one path, which ends in "/".
    paths: list[str] = []
    total_paths: int = 0
    bytes: int = 0

    @classmethod
    def of(cls, home: Home, worktree: Worktree, name: str, now: datetime) -> "Kept":
        """The one of that name, or a new one."""
        kept_id = f"{worktree.id}-{name}"
        kept = load(home, kept_id) or cls(
            id=kept_id,
            worktree_id=worktree.id,
            task_id=worktree.task_id,
            project_id=worktree.project_id,
            kept_at=now,
        )
        kept.kept_at = now
        return kept

    def folder(self, home: Home) -> Path:
        return home.kept.resolve() / self.id

    def files(self, home: Home) -> Path:
        return self.folder(home) / "files"

    def save(self, home: Home) -> None:
        """Describe what the folder holds now. One that holds no file goes."""
        sizes = dict(_contents(self.files(home)))
        ordered = sorted(sizes, key=lambda path: (is_by_product(path), path))
        self.paths = [printable(path) for path in ordered[:MOST_NAMED]]
        self.total_paths, self.bytes = len(sizes), sum(sizes.values())
        about = self.folder(home) / ABOUT
        if sizes:
            write_private(about, json.dumps(self.model_dump(), default=datetime.isoformat))
            return
        about.unlink(missing_ok=True)
        for folder, _, _ in os.walk(self.folder(home), topdown=False):
            with suppress(OSError):
                os.rmdir(folder)


def load(home: Home, kept_id: str) -> Kept | None:
    try:
        # Not pydantic's own JSON, which refuses a file name that is not UTF-8.
        return Kept(**json.loads((home.kept / kept_id / ABOUT).read_bytes()))
    except (OSError, ValueError):
        return None


def all_kept(home: Home, worktree_id: str | None = None) -> list[Kept]:
    """Newest first."""
    prefix = f"{worktree_id}-" if worktree_id else ""
    found = (load(home, name) for name in os.listdir(home.kept) if name.startswith(prefix))
    return sorted(filter(None, found), key=lambda kept: kept.kept_at, reverse=True)


def _contents(top: Path) -> Iterator[tuple[str, int]]:
    for folder, folders, files in os.walk(top):
        name = os.path.relpath(folder, top)
        if name != "." and is_repository(Path(folder)):
            folders.clear()
            below = (Path(inner, f) for inner, _, names in os.walk(folder) for f in names)
            yield f"{name}/", sum(file.lstat().st_size for file in below)
            continue
        for file in (*files, *(f for f in folders if os.path.islink(Path(folder, f)))):
            yield os.path.normpath(f"{name}/{file}"), Path(folder, file).lstat().st_size


def is_repository(folder: Path) -> bool:
    """A checkout or a bare one."""
    return os.path.lexists(folder / ".git") or is_git_dir(folder)


def is_git_dir(folder: Path) -> bool:
    return os.path.isfile(folder / "HEAD") and os.path.isdir(folder / "objects")


def link(source: Path, target: Path, *, or_copy: bool = True) -> None:
    """A second name for a file costs no space, and leaves the worktree whole if we are killed."""
    found = source.lstat()
    if os.path.lexists(target):
        if os.path.samestat(found, target.lstat()):
            return
        _make_room(target)
    make_folder(target.parent)
    try:
        os.link(source, target, follow_symlinks=False)
    except OSError:  # another disk, another user's file, or a file system without links
        if not or_copy:
            raise
        shutil.copy2(source, target, follow_symlinks=False)


def make_folder(folder: Path) -> None:
    """An earlier pass may have left a file or a link where it goes."""
    if os.path.realpath(folder) == str(folder) and folder.is_dir():
        return
    make_folder(folder.parent)
    if os.path.lexists(folder):
        _make_room(folder)
    folder.mkdir()


def _make_room(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        path.rename(path.with_name(f"{path.name}.{new_id()}"))
    else:
        path.unlink()
