"""A checkout's files as a git tree, made beside its own index, and the way back."""

import asyncio
import os
import shutil
import stat
import tempfile
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from dalang.system.git import SLOW_SECONDS, Git, GitError, nul_joined
from dalang.system.git_collisions import with_parents
from dalang.system.git_status import Change, read_status, unfinished_operation
from dalang.system.plain_files import open_plain, read_plain

_OWN_INDEX = ("-c", "core.safecrlf=false", "-c", "core.splitIndex=false")

#: Of a checkout's changes, those that may go into a git object. It is called in a thread.
Select = Callable[[list[Change]], list[Change]]
#: Given the files that would be stored, those that may not be, each with the reason.
Refuse = Callable[[dict[str, os.stat_result]], dict[str, str]]


@dataclass(frozen=True)
class Capture:
    tree: str
    head: str | None
    changed: int  # files that differ from HEAD
    omitted: dict[str, str]  # path -> why the tree does not hold it as it is on disk
    #: Where an unfinished rebase began. If that was on no branch, nothing else keeps its commits.
    rebasing: str | None = None
    #: The index as a tree, if it has a version of a file that the disk no longer has.
    staged: str | None = None
    ignored: Sequence[str] = ()  # a folder ends in "/"


@dataclass(frozen=True)
class Comparison:
    head: str | None
    held: set[str]  # files that a commit has just as they are on disk, its submodules' included
    differing: set[str]  # its other files, and submodules with changes or commits of their own
    unignored: Collection[str] = ()  # files that it lacks, and that git does not ignore


def own_dir(checkout: Path) -> Path:
    """A checkout's git folder, from its `.git`: one process fewer than asking git."""
    try:
        pointer = os.fsdecode((checkout / ".git").read_bytes())
    except IsADirectoryError:
        return checkout / ".git"
    except OSError as error:
        raise GitError(f"{checkout} is not a git worktree any more: {error.strerror}.") from None
    return (checkout / pointer.removeprefix("gitdir: ").removesuffix("\n")).resolve()


async def capture(
    checkout: Path,
    scratch: Path,
    largest_file: int,
    always: Sequence[str] = (),
    *,
    select: Select = list,
    refuse: Refuse | None = None,
    thorough: bool = False,
) -> Capture:
    """Write the tracked and untracked files into a tree; `always` paths even if ignored.

    What `select` leaves out is as HEAD has it. A `thorough` one also reads the files that git was
    told not to look at.
    """
    async with _beside(checkout, scratch) as git:
        if thorough:
            await unhide(git)
        status = await read_status(git, "--ignored=matching")
        changes = [change for change in status.changes if not change.ignored]
        chosen, unwanted = await asyncio.to_thread(_choose, checkout, changes, always, select)
        paths, omitted = await asyncio.to_thread(_sort_out, checkout, chosen, largest_file, refuse)
        await _unstage(git, unwanted)
        staged = await _staged_apart(git, chosen)
        await stage(git, paths)
        changed = len({c.path for c in chosen} & {c.path for c in changes})
        tree = await git.text("write-tree")
        ignored = [c.path for c in status.changes if c.ignored and c.path not in always]
        return Capture(
            tree, status.head, changed, omitted, await _rebased_tip(git), staged, ignored
        )


async def _staged_apart(git: Git, changes: list[Change]) -> str | None:
    if not any(c.staged and c.unstaged and not (c.submodule or c.conflicted) for c in changes):
        return None
    written = await git.attempt("write-tree")  # it fails while there is a conflict
    return written.text if written.ok else None


async def _rebased_tip(git: Git) -> str | None:
    own = own_dir(git.folder)
    named = b"".join(read_plain(own / f"rebase-{kind}/orig-head") for kind in ("merge", "apply"))
    return await git.commit_of(named.decode().strip()) if named.strip().isalnum() else None


async def compare(checkout: Path, scratch: Path, commit: str) -> Comparison:
    """What could be had back from the commit, were the checkout to go now. It stores nothing."""
    async with _beside(checkout, scratch) as git:
        await git.run(*_OWN_INDEX, "read-tree", "--reset", commit, timeout=SLOW_SECONDS)
        await unhide(git)
        status = await read_status(git)
        listed = await git.fields("ls-files", "-z", "--recurse-submodules")
    differing = {c.path for c in status.changes if c.unstaged and not c.untracked}
    differing |= set(await _with_own_commits(checkout, listed))
    unignored = [change.path for change in status.changes if change.untracked]
    return Comparison(status.head, set(listed) - differing, differing, unignored)


@asynccontextmanager
async def _beside(checkout: Path, scratch: Path) -> AsyncIterator[Git]:
    """git with a copy of the index. That has the cached file times, so only changes are read."""
    with tempfile.TemporaryDirectory(dir=scratch, prefix="index-") as folder:
        index = Path(folder) / "index"
        _copy_index(own_dir(checkout) / "index", index)
        yield Git(checkout, {"GIT_INDEX_FILE": str(index)})


async def stage(git: Git, paths: list[str]) -> None:
    """Make the index have these as they are on disk, whatever took the place of what."""
    gone = await asyncio.to_thread(_displaced, git.folder, paths)
    await _update_index(git, sorted(gone), "--force-remove")
    await _update_index(git, [p for p in paths if p not in gone], "--add", "--remove", "--replace")


def _displaced(checkout: Path, paths: list[str]) -> set[str]:
    """git refuses a path that leads through a link, and a file that is a folder now."""
    folders = {parent for path in paths for parent in with_parents(path)[1:]}
    links = {folder for folder in folders if os.path.islink(checkout / folder)}
    return {
        path
        for path in paths
        if (links and not links.isdisjoint(with_parents(path)[1:]))
        or (_is_folder(checkout / path) and not os.path.lexists(checkout / path / ".git"))
    }


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


async def _update_index(git: Git, paths: list[str], *how: str) -> None:
    if paths:
        await git.run(
            *(*_OWN_INDEX, "update-index", *how, "-z", "--stdin"),
            stdin=nul_joined(paths),
            timeout=SLOW_SECONDS,
        )


async def _unstage(git: Git, changes: list[Change]) -> None:
    await _update_index(git, [change.path for change in changes if change.new], "--force-remove")
    if tracked := [change.path for change in changes if not change.new]:
        await git.run(
            *(*_OWN_INDEX, "--literal-pathspecs", "reset", "--quiet", "--pathspec-from-file=-"),
            "--pathspec-file-nul",
            stdin=nul_joined(tracked),
        )


def _copy_index(source: Path, target: Path) -> None:
    try:
        theirs = open_plain(source)
    except FileNotFoundError:
        return
    except OSError as error:
        raise GitError(f"{source} cannot be read: {error.strerror}.") from None
    with theirs, target.open("wb") as ours:
        written = os.fstat(theirs.fileno()).st_mtime_ns
        shutil.copyfileobj(theirs, ours)
    os.utime(target, ns=(written, written))  # git trusts no file that is as new as the index


async def unhide(git: Git) -> None:
    # `H` is an ordinary entry. One that is not on disk is outside a sparse checkout.
    flagged = (line[2:] for line in await git.fields("ls-files", "-v", "-z") if line[0] in "hSs")
    if paths := await asyncio.to_thread(
        lambda: [p for p in flagged if os.path.lexists(git.folder / p)]
    ):
        for flag in ("--no-skip-worktree", "--no-assume-unchanged"):
            await _update_index(git, paths, flag)


def _choose(
    checkout: Path, changes: list[Change], always: Sequence[str], select: Select
) -> tuple[list[Change], list[Change]]:
    """The changes to take, and the staged ones to take back."""
    listed, extra = {change.path for change in changes}, []
    for path in always:
        top = checkout / path
        if os.path.realpath(top) == str(top):  # not through a link, which git refuses
            files = (file for file in [top, *top.rglob("*")] if file.is_file())
            names = (str(file.relative_to(checkout)) for file in files)
            extra += [Change(name, unstaged=True, new=True) for name in names if name not in listed]
    chosen = select(changes + extra)
    taken = set(chosen)
    return chosen, [change for change in changes if change.staged and change not in taken]


def _sort_out(
    checkout: Path, changes: list[Change], largest_file: int, refuse: Refuse | None
) -> tuple[list[str], dict[str, str]]:
    wanted = {change.path: change for change in changes if change.unstaged}
    gone = _displaced(checkout, [path for path, change in wanted.items() if change.gone])
    omitted = {
        path: why
        for path, change in wanted.items()
        if path not in gone and (why := _why_omitted(checkout / path, change, largest_file))
    }
    if refuse:
        stored = (path for path in wanted if path not in omitted and not wanted[path].gone)
        omitted |= refuse(dict(_plain_files(checkout, stored)))
    # A conflict has no single version in the index, so even an omitted one must be settled.
    return [p for p, change in wanted.items() if p not in omitted or change.conflicted], omitted


def _plain_files(checkout: Path, paths: Iterable[str]) -> Iterator[tuple[str, os.stat_result]]:
    for path in paths:
        with suppress(OSError):
            if stat.S_ISREG((found := (checkout / path).lstat()).st_mode):
                yield path, found


def _why_omitted(file: Path, change: Change, largest_file: int) -> str | None:
    try:
        found = file.lstat()
    except PermissionError:
        return "not readable"
    except OSError:
        return None
    if change.submodule and stat.S_ISDIR(found.st_mode):
        return "changes inside a submodule, which cannot land"
    if change.path.endswith("/"):
        return "a git repository of its own, which cannot land"
    if stat.S_ISREG(found.st_mode):
        if found.st_size > largest_file:
            return f"larger than {largest_file / 2**20:g} MiB"
        if not os.access(file, os.R_OK):
            return "not readable"
    elif not (stat.S_ISLNK(found.st_mode) or stat.S_ISDIR(found.st_mode)):
        return "not an ordinary file"
    return None


async def restore(
    checkout: Path,
    *,
    present: str,
    wanted: str,
    branch: str,
    head: str | None,
    spared: Collection[str] = (),
) -> None:
    """Turn the files of snapshot `present` into those of `wanted`, with `branch` at `head`.

    Ignored files stay, and so do the `spared`. Safe to repeat from any point.
    """
    git = Git(checkout)
    while operation := unfinished_operation(own_dir(checkout)):
        await git.run(operation, "--quit")
    if spared:
        await _read_without(git, wanted, spared)
        wanted = await git.text("write-tree")
    # With the present files in the index, git also removes the untracked ones that must go.
    await _read_without(git, present, spared)
    await git.run("read-tree", "--reset", "-u", wanted, timeout=SLOW_SECONDS)
    await git.run("symbolic-ref", "HEAD", f"refs/heads/{branch}")
    await git.run("reset", "--quiet", "--mixed", head or "HEAD", "--", timeout=SLOW_SECONDS)


async def _read_without(git: Git, tree: str, spared: Collection[str]) -> None:
    """Fill the index, less whatever would take the place of one of the `spared`."""
    await git.run("read-tree", "--reset", tree, timeout=SLOW_SECONDS)
    if places := set(spared):
        above = {parent for path in places for parent in with_parents(path)}
        listed = await git.fields("ls-files", "-z")
        rivals = [p for p in listed if p in above or not places.isdisjoint(with_parents(p))]
        await _update_index(git, rivals, "--force-remove")


async def _with_own_commits(checkout: Path, files: list[str]) -> list[str]:
    """Of the submodules that these files are in. Their history goes with the worktree.

    `git submodule foreach` would stop at a repository that was added with no `.gitmodules`.
    """

    def submodules() -> list[str]:
        folders = {folder for file in files for folder in with_parents(file)[1:]}
        return [folder for folder in folders if os.path.lexists(checkout / folder / ".git")]

    unpushed = ("HEAD", "--branches", "--glob=refs/stas[h]", "--not", "--remotes", "--tags")
    found = []
    for folder in await asyncio.to_thread(submodules):
        listed = await Git(checkout).attempt("-C", folder, "rev-list", "-n", "1", *unpushed)
        if listed.text or not listed.ok:
            found.append(folder)
    return found
