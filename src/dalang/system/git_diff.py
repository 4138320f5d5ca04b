"""The difference between two trees, file by file, within stated limits."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from dalang.system.git import Git, printable
from dalang.system.process import Finished

MOST_FILES = 3000
MOST_LINES_IN_A_FILE = 20_000
MOST_LINES = 100_000
LARGEST_FILE = 2 * 1024 * 1024
LARGEST_PATCHES = 16 * 1024 * 1024
_LONGEST_PATHS = 768 * 1024  # together: they are arguments, of which macOS allows 1 MiB

Kind = Literal["added", "deleted", "modified", "renamed"]
_KINDS: dict[str, Kind] = {"A": "added", "D": "deleted", "R": "renamed"}
# Files over the threshold count as binary, so git never loads them.
_DIFF = ("-c", f"core.bigFileThreshold={LARGEST_FILE}", "diff-tree", "-r", "--find-renames")


@dataclass
class FileDiff:
    path: str
    old_path: str | None
    kind: Kind
    additions: int
    deletions: int
    patch: str | None = None
    notice: str | None = None  # why there is no patch


@dataclass(frozen=True)
class Diff:
    before: str
    after: str
    files: list[FileDiff]
    total_files: int


async def diff(git: Git, before: str, after: str, leave_out: Sequence[str] = ()) -> Diff:
    hidden = [f":(exclude,literal){path}" for path in leave_out]
    listing = await git.fields(*_DIFF, "-z", "--raw", "--numstat", before, after, "--", *hidden)
    everything = _parse_listing(listing)
    files, lines_left, room = everything[:MOST_FILES], MOST_LINES, _LONGEST_PATHS
    for file in files:
        lines = file.additions + file.deletions
        if file.notice is None and lines > min(MOST_LINES_IN_A_FILE, lines_left):
            file.notice = f"Too many changed lines to show ({lines:,})."
        room -= len(os.fsencode(file.path + (file.old_path or "")))
        if file.notice is None and room < 0:
            file.notice = "The diff has too many long file names to show it."
        lines_left -= 0 if file.notice else lines
    if shown := [file for file in files if file.notice is None]:
        paths = [f":(literal){p}" for file in shown for p in (file.path, file.old_path) if p]
        asked = (*_DIFF, "--patch", before, after, "--", *paths)
        _attach_patches(shown, await git.run(*asked, largest=LARGEST_PATCHES))
    for file in files:
        file.path, file.old_path = printable(file.path), file.old_path and printable(file.old_path)
    return Diff(before, after, files, len(everything))


async def empty_tree(git: Git) -> str:
    """What a first commit is compared with. Its id depends on the repository's hash."""
    return await git.text("hash-object", "-t", "tree", "--stdin", stdin=b"")


def _parse_listing(listing: list[str]) -> list[FileDiff]:
    """All the `--raw` records come first, then `--numstat` ones in the same order."""
    files: list[FileDiff] = []
    fields, counted = iter(listing), 0
    for field in fields:
        if field.startswith(":"):
            kind = _KINDS.get(field.split(" ")[-1][0], "modified")
            old_path = next(fields) if kind == "renamed" else None
            files.append(FileDiff(next(fields), old_path, kind, 0, 0))
            continue
        file, counted = files[counted], counted + 1
        added, deleted, path = field.split("\t", 2)
        if not path:  # a rename: its two names follow
            next(fields), next(fields)
        if added == "-":
            file.notice = f"Binary, or larger than {LARGEST_FILE // 2**20} MiB."
        else:
            file.additions, file.deletions = int(added), int(deleted)
    return files


def _attach_patches(files: list[FileDiff], output: Finished) -> None:
    patches: list[str] = []
    for part in f"\n{output.text}".split("\ndiff --git ")[1:]:
        patch = f"diff --git {part}\n"
        # A file that became a link has two patches under one header.
        if patches and patches[-1].partition("\n")[0] == patch.partition("\n")[0]:
            patches[-1] += patch
        else:
            patches.append(patch)
    if output.is_cut:
        del patches[-1:]  # it is not whole
        for file in files[len(patches) :]:
            file.notice = f"The diff is larger than {LARGEST_PATCHES // 2**20} MiB."
    for file, patch in zip(files, patches, strict=False):
        file.patch = patch
