"""Whose file is this? The one place that tells work from what `copy`, `setup` and tools made.

The record is a file for each worktree, since `setup` may make a hundred thousand files.
"""

import hashlib
import json
import os
import stat
from collections.abc import Container
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from dalang.core.app import App
from dalang.core.home import Home, write_private
from dalang.core.tables import new_id
from dalang.runs.worktrees import duplicates
from dalang.runs.worktrees.file_kinds import Caches, is_code, is_working_file
from dalang.runs.worktrees.models import Worktree
from dalang.runs.worktrees.points import PRIVATE_PATHS
from dalang.system.git_collisions import with_parents
from dalang.system.git_status import Change
from dalang.system.plain_files import open_plain

_MOST_EXCLUDED = 10_000


class Owner(Enum):
    WORK = auto()
    COPY = auto()
    SETUP = auto()
    CACHE = auto()


class Stamp(NamedTuple):
    """Enough of a file to tell later whether it has been written to."""

    size: int
    modified: int
    inode: int
    digest: str | None = None


@dataclass
class Record:
    """Of one building of a worktree's folder. A stamp of None: there was no such file."""

    id: str = field(default_factory=new_id)
    #: In nanoseconds, as a file's time is.
    built_at: int = 0
    #: When `copy` and `setup` had ended.
    provided_at: int = 0
    copies: dict[str, Stamp | None] = field(default_factory=dict)
    #: The git ids and sizes of the copies that may be secret, as they were brought and set up.
    secrets: dict[str, int] = field(default_factory=dict)
    #: The files that `setup` added, the outermost folders that it added, and the tracked files
    #: that it changed. Nothing inside a known cache is listed.
    made: dict[str, Stamp | None] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)
    changed: dict[str, Stamp | None] = field(default_factory=dict)
    #: Folders with a cache's name in which the repository has files.
    tracked_caches: list[str] = field(default_factory=list)
    #: While `setup` runs: every path that was there before it, and those that were uncommitted.
    before: list[str] | None = None
    uncommitted: list[str] = field(default_factory=list)

    @staticmethod
    def file(home: Home, worktree: Worktree) -> Path:
        return home.records / f"{worktree.id}.provided.json"

    @classmethod
    def load(cls, home: Home, worktree: Worktree) -> "Record":
        """With no record, everything but copies and caches is work, which loses nothing."""
        try:
            record = cls(**json.loads(cls.file(home, worktree).read_bytes()))
        except (FileNotFoundError, ValueError):
            return cls()
        for stamps in (record.copies, record.made, record.changed):
            stamps.update({path: Stamp(*fields) for path, fields in stamps.items() if fields})
        return record

    def save(self, home: Home, worktree: Worktree) -> None:
        write_private(self.file(home, worktree), json.dumps(vars(self)))


class Provided:
    """One look at a worktree. It reads files, so use it in a thread where there may be many."""

    def __init__(self, home: Home, worktree: Worktree) -> None:
        self.checkout, self.record = worktree.path(home), Record.load(home, worktree)
        self.caches = Caches(self.checkout, self.record.tracked_caches)
        #: What `copy` brought, now or into an earlier building of the folder.
        self.copied = {*worktree.copied, *self.record.copies}

    @cached_property
    def _own_copies(self) -> set[str]:
        """Not those in a cache: a file taken from a copied `node_modules` is vendored, so work."""
        return {path for path in self.copied if path not in self.caches}

    @cached_property
    def _stamps(self) -> set[tuple[int, int, int]]:
        return {stamp[:3] for path in self._own_copies if (stamp := self.record.copies.get(path))}

    @cached_property
    def _secret_copies(self) -> list[str]:
        return sorted(filter(duplicates.may_be_secret, self._own_copies))

    @cached_property
    def secrets(self) -> dict[str, int]:
        """The record's, and what those files hold now."""
        return self.record.secrets | duplicates.secret_blobs(self.checkout, self._secret_copies)

    @property
    def not_to_store(self) -> list[str]:
        """For an agent's git to refuse, even with `add -f` or `stash --all`."""
        backups = (path + end for path in self._secret_copies for end in duplicates.USUAL_ENDINGS)
        return [*self._secret_copies, *backups, *sorted(self._own_copies)][:_MOST_EXCLUDED]

    @property
    def not_to_add(self) -> list[str]:
        """For an agent's `git add -A` to pass over. Capped, as git tries each on every file."""
        paths = (*self.not_to_store, *sorted(self.copied), *sorted(self.record.made))
        return list(dict.fromkeys(paths))[:_MOST_EXCLUDED]

    def owner(self, change: Change) -> Owner:
        path = change.path
        if not change.new:
            if path in self.record.copies and not change.gone:  # the agent has committed it
                return Owner.COPY
            is_setups = path in self.record.changed and self.is_untouched(path)
            return Owner.SETUP if is_setups else Owner.WORK
        if path in self.caches:
            return Owner.CACHE
        if self.is_copy(path):
            return Owner.COPY
        if path.endswith("/"):
            return Owner.SETUP if f"{path}.git/HEAD" in self.record.made else Owner.WORK
        # A database or a local setting stays setup's when it is written to. Code does not.
        if path in self.record.made and (not is_code(path) or self.is_untouched(path)):
            return Owner.SETUP
        # What a server that `setup` started goes on writing.
        is_setups = is_working_file(path) and is_within(path, self.record.folders)
        return Owner.SETUP if is_setups else Owner.WORK

    def is_copy(self, path: str) -> bool:
        """Under its own name, moved to another, or as a backup."""
        if self.copied and is_within(path, self.copied):
            return True
        if not self._own_copies:
            return False
        if self.is_backup(path):
            return True
        if (now := stamp_of(self.checkout / path)) is None:
            return False
        return now[:3] in self._stamps or duplicates.is_among(
            self.checkout / path, now.size, self.secrets
        )

    def is_backup(self, path: str, blob: str = "") -> bool:
        """Of a copy, going by its name or its id in git."""
        return blob in self.secrets or duplicates.is_named_after(path, self._own_copies)

    def is_untouched(self, path: str) -> bool:
        """Whether it is as `copy` or `setup` left it, so that they would make it again."""
        for stamps in (self.record.changed, self.record.made, self.record.copies):
            if path in stamps:
                then, now = stamps[path], stamp_of(self.checkout / path)
                if then is None or now is None:
                    return then is now
                if (then.size, then.modified) == (now.size, now.modified):
                    return True
                may_be_same = then.digest is not None and then.size == now.size
                return may_be_same and then.digest == _digest(self.checkout / path)
        return False


def stamp_of(file: Path, *, with_digest: bool = False) -> Stamp | None:
    try:
        found = file.lstat()
    except OSError:
        return None
    digest = _digest(file) if with_digest and stat.S_ISREG(found.st_mode) else None
    return Stamp(found.st_size, found.st_mtime_ns, found.st_ino, digest)


def _digest(file: Path) -> str | None:
    digest = hashlib.sha256()
    try:
        with open_plain(file) as content:
            while chunk := content.read(2**20):
                digest.update(chunk)
    except OSError:
        return None
    return digest.hexdigest()[:32]


def is_within(path: str, places: Container[str]) -> bool:
    return any(name in places for name in with_parents(path.rstrip("/")))


def work_among(app: App, worktree: Worktree, changes: list[Change]) -> list[Change]:
    """The changes that are the task's to commit."""
    provided, private = Provided(app.home, worktree), set(app.plugins.get(PRIVATE_PATHS))
    # A repository that the agent cloned in here would be committed as a dangling pointer.
    return [
        change
        for change in changes
        if provided.owner(change) is Owner.WORK
        and not (is_within(change.path, private) or change.path[-1] == "/")
    ]


def to_capture(
    home: Home, worktree: Worktree, changes: list[Change], insisted: Container[str] = ()
) -> list[Change]:
    """The changes that may go into a git object. Not even an `insisted` path lets a copy in."""
    provided = Provided(home, worktree)

    def may(change: Change) -> bool:
        owner = provided.owner(change)
        if owner is Owner.WORK or owner is Owner.COPY:
            return owner is Owner.WORK
        path = change.path
        return bool(insisted) and is_within(path, insisted) and not provided.is_copy(path)

    return list(filter(may, changes))


def copies_in(home: Home, worktree: Worktree) -> list[str]:
    """The copied files that are there now, which a rewind must leave alone."""
    checkout = worktree.path(home)
    return [name for name in worktree.copied if os.path.lexists(checkout / name)]
