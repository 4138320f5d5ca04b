"""One file of a repository, by a path that anyone may have typed. No link is ever followed."""

import codecs
import errno
import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from dalang.core.errors import Conflict, InvalidInput, NotFound
from dalang.system.git import Git, GitError, nul_joined, printable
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
    try:
        with _folder_of(checkout, path) as (here, name):
            found = os.stat(name, dir_fd=here, follow_symlinks=False)
            if stat.S_ISLNK(found.st_mode):
                return _link(path, os.readlink(name, dir_fd=here))
            if not stat.S_ISREG(found.st_mode):
                raise _missing(path)
            if found.st_size > largest:
                return _too_large(path, found.st_size, largest)
            flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
            with open(os.open(name, flags, dir_fd=here), "rb") as stream:
                return _decode(path, stream.read(largest))
    except PermissionError:
        return FileContent(path, 0, notice="Dalang has no permission to read it.")


def replace_in(checkout: Path, typed: str, content: bytes) -> None:
    """In one step, and with the mode that it had."""
    with _folder_of(checkout, inside_path(typed)) as (here, name):
        mode, new = os.stat(name, dir_fd=here).st_mode, f".dalang-{os.urandom(4).hex()}"
        try:
            with open(
                os.open(new, os.O_WRONLY | os.O_CREAT | os.O_EXCL, dir_fd=here), "wb"
            ) as file:
                os.fchmod(file.fileno(), stat.S_IMODE(mode))
                file.write(content)
            os.replace(new, name, src_dir_fd=here, dst_dir_fd=here)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(new, dir_fd=here)


@contextmanager
def _folder_of(checkout: Path, path: str) -> Iterator[tuple[int, str]]:
    """Each step starts from the folder that was opened, so swapping in a link wins no race."""
    *folders, name = path.split("/")
    with ExitStack() as opened:
        try:
            opened.callback(os.close, here := os.open(checkout, os.O_DIRECTORY))
            for folder in folders:
                here = os.open(folder, os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=here)
                opened.callback(os.close, here)
            yield here, name
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG):
                raise _missing(path) from None
            raise


async def ignored(git: Git, paths: list[str]) -> set[str]:
    # `./` keeps a name that begins with a colon from being read as a pathspec.
    found = await git.attempt(
        "check-ignore", "-z", "--stdin", stdin=nul_joined([f"./{path}" for path in paths])
    )
    if "is in submodule" in found.complaint:
        raise Conflict("That is inside a submodule. Add it as a project to see its files.")
    if found.code > 1:
        raise GitError(f"git failed in {git.folder}: {found.complaint}")
    return {path.removeprefix("./") for path in os.fsdecode(found.stdout).split("\0")[:-1]}


def _decode(path: str, content: bytes) -> FileContent:
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = content.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    if "\0" in text:
        return FileContent(path, len(content), notice="A binary file.", content=content)
    return FileContent(path, len(content), text.replace("\r\n", "\n"), content=content)


def _link(path: str, target: str) -> FileContent:
    return FileContent(path, 0, notice=f"A link to {printable(target[:500])}. It is not followed.")


def _too_large(path: str, size: int, largest: int) -> FileContent:
    return FileContent(
        path, size, notice=f"Larger than {round(largest / 2**20, 2):g} MiB, so not shown."
    )


def _missing(path: str) -> NotFound:
    return NotFound(f"There is no file {path[:200]!r}.", code="file_not_found")
