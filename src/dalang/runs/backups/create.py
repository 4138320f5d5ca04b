"""Write a backup. Nothing is locked or paused, so it is safe while the server and runs work."""

import json
import os
import sqlite3
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from dalang import __version__
from dalang.agents.reach import PRIVATE_FOLDER
from dalang.core.errors import Conflict, DalangError, NotFound
from dalang.core.home import Home
from dalang.runs.backups.kept import add_kept
from dalang.runs.backups.repositories import add_repository
from dalang.runs.backups.worktrees import gather_worktrees
from dalang.system.blocking import Repo

FORMAT = 1
MANIFEST = "manifest.json"
# Worktrees are in the bundles, as branches and snapshots, and among the kept files.
_LEFT_OUT = {"backups", "bin", "sandboxes", "scratch", "sockets", "trash", "worktrees"}
_LEFT_OUT |= {"environments", "records"}  # of the worktrees' folders
_LEFT_OUT |= {"server.json", "update.json", "update.told"}
_LEFT_OUT |= {"hub"}  # machines fill its store again


@dataclass
class Backup:
    path: Path
    size: int = 0
    projects: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def is_state(name: str) -> bool:
    """Whether an entry of the home is one that a backup holds and a restore replaces."""
    return name not in _LEFT_OUT and not name.endswith(".lock")


def create_backup(home: Home, target: Path | None, now: datetime) -> Backup:
    if not home.database.exists():
        raise NotFound(f"{home.root} holds no database, so there is nothing to back up.")
    home.create()
    target = target or home.backups
    if target.is_dir():
        target /= f"dalang-{now:%Y%m%dT%H%M%S}.zip"
    if target.exists():
        raise Conflict(f"{target} exists already. Choose another name.")
    if not target.parent.is_dir():
        raise NotFound(f"There is no folder {target.parent}. Make it, or choose another place.")
    backup = Backup(target.resolve())
    # Beside the target, so that a finished archive gets its name in one step.
    with tempfile.TemporaryDirectory(prefix=".dalang-backup-", dir=backup.path.parent) as folder:
        partial = Path(folder, "partial.zip")
        partial.touch(mode=0o600)
        with zipfile.ZipFile(
            partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
        ) as archive:
            # The database first: whatever it mentions is then older than the files and refs.
            projects = _add_database(archive, home, Path(folder))
            for file in _state_files(home):
                with suppress(FileNotFoundError):  # a spool that was replayed meanwhile
                    archive.write(file, f"home/{file.relative_to(home.root)}")
            with tempfile.TemporaryDirectory(dir=home.scratch) as links:
                database = Path(folder, home.database.name)
                backup.warnings += gather_worktrees(home, database, Path(links), now)
                backup.warnings += add_kept(archive, [home.kept, Path(links)])
            bundled = {}
            for project_id, repo in projects:
                try:
                    branches = _branches_of(database, project_id)
                    if add_repository(
                        archive, project_id, Repo(Path(repo)), branches, Path(folder)
                    ):
                        bundled[project_id] = repo
                except DalangError as error:
                    backup.warnings.append(f"The branches of {repo} are left out: {error.message}")
            manifest = {"format": FORMAT, "version": __version__, "made_at": now.isoformat()}
            manifest |= {"home": str(home.root), "bundles": bundled}
            archive.writestr(MANIFEST, json.dumps(manifest, indent=2))
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(backup.path)
    backup.size, backup.projects = backup.path.stat().st_size, list(bundled.values())
    return backup


def _branches_of(database: Path, project_id: str) -> set[str]:
    with closing(sqlite3.connect(database)) as copy:
        rows = copy.execute("SELECT branch FROM worktrees WHERE project_id = ?", [project_id])
        return {branch for (branch,) in rows}


def _add_database(archive: zipfile.ZipFile, home: Home, scratch: Path) -> list[tuple[str, str]]:
    path = scratch / home.database.name
    path.touch(mode=0o600)
    try:
        with (
            closing(sqlite3.connect(home.database)) as live,
            closing(sqlite3.connect(path)) as copy,
        ):
            live.backup(copy)
            projects = copy.execute("SELECT id, path FROM projects").fetchall()
    except sqlite3.Error as error:
        raise DalangError(f"Cannot copy {home.database}: {error}.") from error
    archive.write(path, f"home/{path.name}")
    return projects


def _state_files(home: Home) -> Iterator[Path]:
    for entry in home.root.iterdir():
        has_own_step = entry == home.kept or entry.name.startswith(home.database.name)
        if is_state(entry.name) and not has_own_step:
            if entry.is_file():
                yield entry
            for folder, _, names in os.walk(entry):
                # Sockets are not files, and a link in a run's folder could point anywhere.
                files = (Path(folder, name) for name in names if _is_kept(home, folder, name))
                yield from (file for file in files if file.is_file() and not file.is_symlink())


def _is_kept(home: Home, folder: str, name: str) -> bool:
    """Of a sandboxed CLI's folder only the conversations: the rest can hold its login."""
    parts = Path(folder).relative_to(home.root).parts
    in_run = parts[2] if parts[0] == home.runs.name and len(parts) > 2 else ""
    return name.endswith(".jsonl") if in_run == "cli" else in_run != PRIVATE_FOLDER
