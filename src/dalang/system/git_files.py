"""One file of a repository, by a path that anyone may have typed. No link is ever followed."""

import codecs
import errno
import os
import stat
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from dalang.core.errors import InvalidInput, NotFound
from dalang.system.git import Git, printable
from dalang.system.git_diff import LARGEST_FILE

_LINK_MODE = "120000"


@dataclass(frozen=True)
class FileContent:
    path: str
    size: int
    text: str | None = None
    notice: str | None = None  # why there is no text
    content: bytes = field(default=b"", repr=False, compare=False)


def inside_path(typed: str) -> str:
    """The path in its plain form, "" for the top. Raises if it leads out, or into `.git`."""
    parts = [part for part in typed.split("/") if part not in ("", ".")]
    if typed.startswith("/") or "\0" in typed or {"..", ".git"} & set(map(str.lower, parts)):
        raise InvalidInput(
            f"{typed[:200]!r} is not a path among the repository's files.", code="outside_path"
        )
    return "/".join(parts)


async def tree_of(git: Git, revision: str) -> str:
    """The id of the tree that a typed revision names. It cannot be taken for an option."""
    if "\0" not in revision:
        found = await git.attempt(
            "rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{tree}}"
        )
        if found.ok and found.text.isalnum():  # `^main` would give an id with a caret
            return found.text
    raise NotFound(f"There is no revision {revision[:100]!r}.", code="revision_not_found")


async def read_at(git: Git, revision: str, typed: str, largest: int = LARGEST_FILE) -> FileContent:
    """A file of a commit or a tree."""
    path, tree = inside_path(typed), await tree_of(git, revision)
    listing = path and await git.fields("--literal-pathspecs", "ls-tree", "-lz", tree, "--", path)
    if not listing:
        raise _missing(path)
    mode, kind, blob, size = listing[0].partition("\t")[0].split()
    if kind == "commit":
        return FileContent(path, 0, notice=f"A submodule, at commit {blob[:12]}.")
    if kind != "blob":
        raise _missing(path)
    if int(size) > largest:
        return _too_large(path, int(size), largest)
    content = (await git.run("cat-file", "blob", blob)).stdout
    return _link(path, os.fsdecode(content)) if mode == _LINK_MODE else _decode(path, content)


def read_in(checkout: Path, typed: str, largest: int = LARGEST_FILE) -> FileContent:
    """A file as it is on disk, ignored or not. It blocks, so call it in a thread."""
    path = inside_path(typed)
    *folders, name = path.split("/")
    # Each step starts from the folder that was opened, so swapping in a link wins no race.
    with ExitStack() as opened:

        def enter(step: str | Path, flags: int, parent: int | None = None) -> int:
            descriptor = os.open(step, os.O_RDONLY | flags, dir_fd=parent)
            opened.callback(os.close, descriptor)
            return descriptor

        try:
            here = enter(checkout, os.O_DIRECTORY)
            for folder in folders:
                here = enter(folder, os.O_DIRECTORY | os.O_NOFOLLOW, here)
            found = os.stat(name, dir_fd=here, follow_symlinks=False)
            if stat.S_ISLNK(found.st_mode):
                return _link(path, os.readlink(name, dir_fd=here))
            if not stat.S_ISREG(found.st_mode):
                raise _missing(path)
            if found.st_size > largest:
                return _too_large(path, found.st_size, largest)
            file = enter(name, os.O_NOFOLLOW | os.O_NONBLOCK, here)
            with open(file, "rb", closefd=False) as stream:
                return _decode(path, stream.read(largest))
        except PermissionError:
            return FileContent(path, 0, notice="Dalang has no permission to read it.")
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG):
                raise _missing(path) from None
            raise


def _decode(path: str, content: bytes) -> FileContent:
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = content.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    if "\0" in text:
        return FileContent(path, len(content), notice="A binary file.", content=content)
    return FileContent(path, len(content), text.replace("\r\n", "\n"), content=content)


def _link(path: str, target: str) -> FileContent:
    return FileContent(path, 0, notice=f"A link to {printable(target[:500])}. It is not followed.")


def _too_large(path: str, size: int, largest: int) -> FileContent:
    return FileContent(path, size, notice=f"Larger than {largest / 2**20:g} MiB, so not shown.")


def _missing(path: str) -> NotFound:
    return NotFound(f"There is no file {path[:200]!r}.", code="file_not_found")
