"""A checkout's files as a git tree, made beside its own index, and the way back."""

import asyncio
import os
import shutil
import stat
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dalang.system.git import SLOW_SECONDS, Git, GitError, nul_joined
from dalang.system.git_status import Change, read_status, unfinished_operation
from dalang.system.plain_files import open_plain

_OWN_INDEX = ("-c", "core.safecrlf=false", "-c", "core.splitIndex=false")


@dataclass(frozen=True)
class Capture:
    tree: str
    head: str | None
    changed: int  # files that differ from HEAD
    omitted: dict[str, str]  # path -> why the tree does not hold it as it is on disk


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
    thorough: bool = False,
) -> Capture:
    """Write the tracked and untracked files into a tree; `always` paths even if ignored.

    A `thorough` one also reads the files that git was told not to look at.
    """
    with tempfile.TemporaryDirectory(dir=scratch, prefix="index-") as folder:
        index = Path(folder) / "index"
        # A copy has the checkout's cached file times, so only changed files are read.
        _copy_index(own_dir(checkout) / "index", index)
        git = Git(checkout, {"GIT_INDEX_FILE": str(index)})
        if thorough:
            await _unhide(git)
        status = await read_status(git)
        paths, omitted = await asyncio.to_thread(
            _sort_out, checkout, status.changes, always, largest_file
        )
        if paths:
            await git.run(
                *(*_OWN_INDEX, "update-index"),
                *("--add", "--remove", "--replace", "-z", "--stdin"),
                stdin=nul_joined(paths),
                timeout=SLOW_SECONDS,
            )
        return Capture(await git.text("write-tree"), status.head, len(status.changes), omitted)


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


async def _unhide(git: Git) -> None:
    # `H` is an ordinary entry. One that is not on disk is outside a sparse checkout.
    flagged = (line[2:] for line in await git.fields("ls-files", "-v", "-z") if line[0] in "hSs")
    if paths := await asyncio.to_thread(
        lambda: [p for p in flagged if os.path.lexists(git.folder / p)]
    ):
        for flag in ("--no-skip-worktree", "--no-assume-unchanged"):
            await git.run(
                *_OWN_INDEX, "update-index", flag, "-z", "--stdin", stdin=nul_joined(paths)
            )


def _sort_out(
    checkout: Path, changes: list[Change], always: Sequence[str], largest_file: int
) -> tuple[list[str], dict[str, str]]:
    wanted = {change.path: change for change in changes if change.unstaged}
    for path in always:
        top = checkout / path
        if top.resolve() == top:  # not through a link, which git refuses
            files = (file for file in [top, *top.rglob("*")] if file.is_file())
            names = (str(file.relative_to(checkout)) for file in files)
            wanted |= {name: Change(name) for name in names}
    omitted = {
        path: why
        for path, change in wanted.items()
        if (why := _why_omitted(checkout / path, change, largest_file))
    }
    # A conflict has no single version in the index, so even an omitted one must be settled.
    return [p for p, change in wanted.items() if p not in omitted or change.conflicted], omitted


def _why_omitted(file: Path, change: Change, largest_file: int) -> str | None:
    try:
        found = file.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    if change.submodule:
        return "changes inside a submodule, which cannot land"
    if change.path.endswith("/"):
        return "a git repository of its own, which cannot land"
    if stat.S_ISREG(found.st_mode):
        if found.st_size > largest_file:
            return f"larger than {largest_file / 2**20:g} MiB"
        if not os.access(file, os.R_OK):
            return "not readable"
    return None


async def restore(
    checkout: Path, *, present: str, wanted: str, branch: str, head: str | None
) -> None:
    """Turn the files of snapshot `present` into those of `wanted`, with `branch` at `head`.

    Ignored files stay. Safe to repeat from any point.
    """
    git = Git(checkout)
    while operation := unfinished_operation(own_dir(checkout)):
        await git.run(operation, "--quit")
    # With the present files in the index, git also removes the untracked ones that must go.
    await git.run("read-tree", "--reset", present, timeout=SLOW_SECONDS)
    await git.run("read-tree", "--reset", "-u", wanted, timeout=SLOW_SECONDS)
    await git.run("symbolic-ref", "HEAD", f"refs/heads/{branch}")
    await git.run("reset", "--quiet", "--mixed", head or "HEAD", "--", timeout=SLOW_SECONDS)


async def submodules_with_own_commits(checkout: Path) -> list[str]:
    """A worktree's submodules keep their history in its git folder, which goes with it."""
    if not (checkout / ".gitmodules").exists():
        return []
    unpushed = "git rev-list -n 1 HEAD --branches --glob='refs/stas[h]' --not --remotes --tags"
    report = f'test -z "$({unpushed})" || printf "%s\\0" "$displaypath"'
    return await Git(checkout).fields("submodule", "--quiet", "foreach", "--recursive", report)
