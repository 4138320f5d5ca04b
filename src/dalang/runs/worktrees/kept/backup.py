"""Before a worktree goes, keep all in it that git does not hold and nothing would make again."""

import asyncio
import errno
import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from dalang.core.app import App
from dalang.core.errors import Conflict, Unavailable
from dalang.core.home import Home, write_private
from dalang.runs.worktrees.kept.package_edits import package_edits
from dalang.runs.worktrees.kept.store import Kept, is_git_dir, is_repository, link, make_folder
from dalang.runs.worktrees.models import Worktree
from dalang.runs.worktrees.points import last_copy
from dalang.runs.worktrees.provided import Provided, is_within
from dalang.system.git import GitError, printable
from dalang.system.git_collisions import with_parents
from dalang.system.git_snapshot import Comparison, compare
from dalang.system.plain_files import read_plain

#: Where the history of a submodule goes whose files are not there to go with it.
SUBMODULES = ".dalang-submodules"
_OWN_CHECKOUT = re.compile(rb"^\s*worktree\s*=.*\n", re.MULTILINE)


async def gather(app: App, worktree: Worktree, *, with_folder: bool = True) -> None:
    """Safe to repeat, and it changes nothing in the worktree. The caller holds the lock.

    Without the folder, only the history of its submodules is left to keep.
    """
    compared = await compare_with_last_copy(app, worktree) if with_folder else None
    try:
        await asyncio.to_thread(_gather, app, worktree, compared)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise Unavailable(f"The disk of {app.home.kept} is full. Free some space.") from error
        raise Conflict(
            f"{printable(str(error.filename))} could not be kept: {error.strerror}. Make it "
            "readable or delete it, then clean up again."
        ) from error


async def compare_with_last_copy(app: App, worktree: Worktree) -> Comparison:
    if commit := await app.db.read(last_copy, worktree):
        with suppress(GitError):  # then nothing counts as held, and more is kept
            return await compare(worktree.path(app.home), app.home.scratch, commit)
    return Comparison(None, set(), set())


def _gather(app: App, worktree: Worktree, compared: Comparison | None) -> None:
    if not (compared or _submodule_stores(worktree)):
        return
    provided = Provided(app.home, worktree)
    if not provided.record.file(app.home, worktree).exists():
        provided.record.save(app.home, worktree)  # its id names the folder, on a second pass too
    kept = Kept.of(app.home, worktree, provided.record.id, app.clock())
    gather_into(app.home, kept, worktree, provided, compared)


def gather_into(
    home: Home, kept: Kept, worktree: Worktree, provided: Provided, compared: Comparison | None
) -> None:
    stores = _submodule_stores(worktree)
    files, unclaimed = kept.files(home), stores
    try:
        if compared:
            entries = dict(provided.caches.walk_past())
            pointers = _pointers(provided.checkout, entries, stores)
            unclaimed = {at: name for at, name in stores.items() if at not in pointers.values()}
            paths = _irreplaceable(provided, compared, entries, pointers)
            _note_owners(kept, provided, paths, set(compared.unignored))
            kept.head, kept.owed = compared.head, True
            for path in paths:
                if path in pointers:
                    _keep_store(pointers[path], files / path)
                elif path in entries and entries[path].is_dir(follow_symlinks=False):
                    make_folder(files / path)
                else:
                    with suppress(FileNotFoundError):
                        link(provided.checkout / path, files / path)
            _require_readable(entries)
        for store, name in unclaimed.items():
            _keep_store(store, files / SUBMODULES / name / ".git")
    finally:
        kept.save(home)


def _irreplaceable(
    provided: Provided,
    compared: Comparison,
    entries: dict[str, os.DirEntry[str]],
    pointers: Collection[str],
) -> list[str]:
    """Files, and for a repository that has one of them, all of it with its folders."""
    folders = {path for path, entry in entries.items() if entry.is_dir(follow_symlinks=False)}
    files = {
        path
        for path, entry in entries.items()
        if entry.is_file(follow_symlinks=False) or entry.is_symlink()
    }
    # These count even inside a cache.
    in_doubt = filter(provided.caches.is_in_doubt, compared.unignored)
    given_back = (path for path, stamp in provided.record.made.items() if stamp is None)
    edited = package_edits(provided, folders)
    named = (*compared.differing, *provided.record.copies, *in_doubt, *given_back, *edited)
    files |= {path for path in named if _is_plain_file(provided.checkout / path)}
    written = {
        path
        for path in files - compared.held
        # Merely looking at a repository rewrites its index.
        if not (path in pointers or path.endswith("/.git/index") or provided.is_untouched(path))
    }
    above = {folder for path in (*written, *compared.differing) for folder in with_parents(path)}
    repositories = {f for f in above & folders if is_repository(provided.checkout / f)}
    whole = {path for path in files | folders if repositories and is_within(path, repositories)}
    return sorted(written | whole)


def _is_plain_file(path: Path) -> bool:
    return os.path.isfile(path) and os.path.realpath(path) == str(path)


def _note_owners(kept: Kept, provided: Provided, paths: list[str], unignored: set[str]) -> None:
    record = provided.record
    in_packages = {p for p in paths if p in provided.caches and p not in unignored}
    made = [path for path in paths if path in record.made or path in in_packages]
    setups = set(record.folders)
    places = {place for path in paths for place in with_parents(path) if place in setups}
    # A cache that came back before `setup` would pass for one that is filled.
    tops = (provided.caches.around(path) for path in paths if path not in record.copies)
    places |= set(filter(None, tops))
    kept.unignored = sorted({*kept.unignored, *unignored.intersection(made)})
    kept.copies = sorted({*kept.copies, *filter(provided.is_copy, paths)})
    kept.made = sorted({*kept.made, *made})
    kept.after_setup = sorted(
        {*kept.after_setup, *places, *(path for path in made if not is_within(path, places))}
    )


def _require_readable(entries: dict[str, os.DirEntry[str]]) -> None:
    """A folder that cannot be listed looks empty."""
    for entry in entries.values():
        if entry.is_dir(follow_symlinks=False) and not os.access(entry, os.R_OK | os.X_OK):
            with suppress(FileNotFoundError):
                os.listdir(entry)
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), entry.path)


def _submodule_stores(worktree: Worktree) -> dict[Path, str]:
    """Their git folders, each with its name. They are in the worktree's own, and go with it."""

    def below(modules: Path) -> Iterator[tuple[Path, str]]:
        for folder, folders, _ in os.walk(modules):
            if is_git_dir(Path(folder)):
                folders[:] = [name for name in folders if name == "modules"]
                yield Path(folder).resolve(), os.path.relpath(folder, modules)

    records = Path(worktree.project.git_dir, "worktrees").glob(f"{Path(worktree.folder).name}*")
    tops = (record / "modules" for record in records)
    return {store: name for top in tops if not top.is_symlink() for store, name in below(top)}


def _pointers(checkout: Path, paths: Collection[str], stores: Collection[Path]) -> dict[str, Path]:
    """The `.git` file of each submodule, with the git folder that it names."""
    found = {}
    for path in (path for path in paths if path.endswith("/.git")):
        named = os.fsdecode(read_plain(checkout / path, 4096)).removeprefix("gitdir: ").rstrip("\n")
        if "\0" not in named:
            found[path] = Path(os.path.realpath((checkout / path).parent / named))
    return {path: store for path, store in found.items() if store in stores}


def _keep_store(store: Path, target: Path) -> None:
    """As the `.git` of a repository that stands alone."""
    for folder, folders, files in os.walk(store):
        inside = Path(folder).relative_to(store)
        folders[:] = [name for name in folders if inside / name != Path("modules")]
        make_folder(target / inside)
        for name in files:
            link(Path(folder, name), target / inside / name)
    write_private(target / "config", _OWN_CHECKOUT.sub(b"", read_plain(store / "config")))
