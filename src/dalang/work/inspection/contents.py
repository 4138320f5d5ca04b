"""What the task's commits hold. A secret or a huge file counts even if it was removed again."""

import asyncio
import os
from collections.abc import Sequence

from dalang.runs.worktrees.api import Provided, is_within
from dalang.system.git import Git, nul_joined, printable
from dalang.system.git_patches import PATCH, RAW, Entry, Line, changed_entries, changed_lines
from dalang.work.inspection import pointers, text
from dalang.work.inspection.findings import Finding, digest
from dalang.work.inspection.work import Work

LARGEST_PATCH = 64 * 2**20
_LINK, _SUBMODULE = "120000", "160000"


async def inspect_contents(
    work: Work, fork: str, source: str, commits: Sequence[str], largest_file: int
) -> tuple[list[Finding], list[str]]:
    """Also gives the keys of what was found harmless, by evidence that will not last."""

    async def ask(*options: str) -> tuple[bytes, bytes]:
        """Of the whole change, and of its commits one by one."""
        whole = await work.git.settled(
            "diff-tree", "-r", *options, fork, source, *work.paths, largest=LARGEST_PATCH
        )
        if len(commits) == 1:
            return whole, b""
        return whole, await work.git.settled(
            *("diff-tree", "-r", "--stdin", "--no-commit-id", *options, *work.paths),
            stdin="".join(f"{commit}\n" for commit in commits).encode(),
            largest=LARGEST_PATCH,
        )

    listings = await ask(*RAW)
    if max(map(len, listings)) > LARGEST_PATCH:
        return [_too_large(source)], []
    entries, earlier = map(changed_entries, listings)
    huge = await _huge_files(work, [*entries, *earlier], largest_file)
    # As text, since a lock file that .gitattributes calls binary can have conflict markers too.
    patches = await ask(*PATCH, f"-G{text.TELLING}", *([] if huge else ["--text"]))
    if max(map(len, patches)) > LARGEST_PATCH:
        return [_too_large(source)], []
    lines, earlier_lines = await asyncio.to_thread(_telling_lines, *patches)
    added = [entry for entry in (*entries, *earlier) if entry.is_new]
    found = [
        *text.markers(lines, has_merged=bool(lines) and await _has_merged(work, fork, source)),
        *text.secret_settings([*lines, *earlier_lines]),
        *text.secrets([*lines, *earlier_lines]),
        *await _files_of_the_users(work, added),
        *huge,
        *pointers.missing_large_files(work, text.large_file_pointers(lines)),
    ]
    harmless = []
    for entry in entries:
        if entry.mode == _LINK:
            found += filter(None, [await pointers.stray_link(work, entry)])
        elif entry.mode == _SUBMODULE:
            if stray := await pointers.stray_submodule(work, source, entry):
                found.append(stray)
            else:
                harmless.append(pointers.submodule_key(entry))
    return found, harmless


async def _has_merged(work: Work, fork: str, source: str) -> bool:
    return bool(await work.git.settled("rev-list", "-n1", "--merges", f"{fork}..{source}"))


def _too_large(source: str) -> Finding:
    words = f"The change is too large to inspect: over {LARGEST_PATCH // 2**20} MiB."
    return Finding(f"unread:{source}", words)


def _telling_lines(whole: bytes, one_by_one: bytes) -> tuple[list[Line], list[Line]]:
    lines, history = changed_lines(whole), changed_lines(one_by_one)
    # A line that the whole change removes was there before the task.
    before = {line.text for line in lines if not line.added}
    earlier = text.new_lines(line for line in history if line.added and line.text not in before)
    return text.new_lines(lines), earlier


async def _files_of_the_users(work: Work, new: list[Entry]) -> list[Finding]:
    brought, added = set(work.worktree.copied), sorted({entry.path for entry in new})
    copied = {path for path in added if is_within(path, brought)}
    if brought and new:
        provided = await asyncio.to_thread(Provided, work.home, work.worktree)
        copied |= {entry.path for entry in new if provided.is_backup(entry.path, entry.id)}
    found = [
        Finding(
            f"copied:{digest(path)}",
            f"{printable(path)} was copied from the user's checkout. Take it out of every commit.",
        )
        for path in sorted(copied)
    ]
    suspects = [path for path in added if path not in copied and text.secret_files([path])]
    filtered = await filtered_among(work, suspects)
    return [*found, *text.secret_files(printable(p) for p in suspects if p not in filtered)]


async def filtered_among(work: Work, paths: Sequence[str]) -> set[str]:
    """Those that git does not store as they are: encrypted ones, or those of Git LFS."""
    if not paths:
        return set()
    git = Git(work.checkout) if work.checkout else work.git
    listing = await git.run("check-attr", "-z", "--stdin", "filter", stdin=nul_joined(list(paths)))
    fields = os.fsdecode(listing.stdout).split("\0")
    pairs = zip(fields[::3], fields[2::3], strict=False)
    return {path for path, name in pairs if name not in ("unspecified", "unset")}


async def _huge_files(work: Work, entries: list[Entry], largest: int) -> list[Finding]:
    files = {entry.id: entry.path for entry in entries if entry.mode.startswith("100")}
    if not files:
        return []
    asked = "".join(f"{blob}\n" for blob in files).encode()
    sizes = await work.git.settled("cat-file", "--batch-check=%(objectsize)", stdin=asked)
    pairs = zip(files.values(), map(int, sizes.split()), strict=True)
    return [text.huge_file(printable(path), size) for path, size in pairs if size > largest]
