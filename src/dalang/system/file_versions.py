"""One file of a folder as it is on disk, byte for byte, and the merging of three such."""

import errno
import os
import stat
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from dalang.system.git import Git
from dalang.system.git_collisions import with_parents

_PARTIAL = ".dalang-partial"


@dataclass(frozen=True)
class Version:
    content: bytes
    is_link: bool = False
    is_executable: bool = False
    #: git knows only of `is_executable`, so this makes no two versions differ.
    mode: int = field(default=0o644, compare=False)


class Clash(Exception):
    """Both sides changed the same thing."""


def read_version(root: Path, path: str) -> Version | None:
    """None for a folder too, and for a path that leads through a link."""
    if _link_above(root, path):
        return None
    try:
        mode = (root / path).lstat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISLNK(mode):
        return Version(os.readlink(bytes(root / path)), is_link=True)
    if stat.S_ISDIR(mode):
        return None
    if not stat.S_ISREG(mode):
        raise OSError(errno.EINVAL, "Not an ordinary file", str(root / path))
    return Version((root / path).read_bytes(), False, bool(mode & stat.S_IXUSR), stat.S_IMODE(mode))


def write_version(root: Path, path: str, version: Version | None) -> None:
    """Whole or not at all, and never through a link. None deletes the file."""
    if link := _link_above(root, path):
        raise OSError(errno.ENOTDIR, "A link is in the way", str(root / link))
    file = root / path
    if version is None:
        file.unlink(missing_ok=True)
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(_PARTIAL)
    partial.unlink(missing_ok=True)
    try:
        if version.is_link:
            os.symlink(version.content, partial)
        else:
            with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as out:
                out.write(version.content)
                out.flush()
                os.fchmod(out.fileno(), version.mode)
                os.fsync(out.fileno())
        partial.replace(file)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(file)) from error


def remove_empty(root: Path, folders: Iterable[str]) -> None:
    for folder in sorted(set(folders), reverse=True):
        if not _link_above(root, folder):
            with suppress(OSError):
                (root / folder).rmdir()


def _link_above(root: Path, path: str) -> str | None:
    return next((name for name in with_parents(path)[1:] if (root / name).is_symlink()), None)


async def merge_versions(
    scratch: Path, base: Version | None, ours: Version | None, theirs: Version | None
) -> Version | None:
    """`ours`, with the change from `base` to `theirs`. Raises `Clash`."""
    if ours == base:
        return theirs
    if theirs in (base, ours):
        return ours
    if not (base and ours and theirs) or base.is_link or ours.is_link or theirs.is_link:
        raise Clash
    with tempfile.TemporaryDirectory(dir=scratch, prefix="index-") as folder:
        sides = {"ours": ours, "base": base, "theirs": theirs}
        for name, version in sides.items():
            Path(folder, name).write_bytes(version.content)
        merged = await Git(Path(folder)).attempt("merge-file", "--stdout", *sides)
    if not merged.ok:
        raise Clash
    modelled = ours if theirs.is_executable == base.is_executable else theirs
    return replace(modelled, content=merged.stdout)
