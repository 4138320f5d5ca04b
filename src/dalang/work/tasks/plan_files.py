"""Counting the boxes of a task's plan: the plan files that it added or changed."""

import asyncio
import os
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

from dalang.runs.methods.api import methods
from dalang.runs.worktrees.api import Worktree
from dalang.system.git import Git, printable
from dalang.system.plain_files import read_plain
from dalang.work.tasks.schemas import PlanOut

_MOST_FILES, _LARGEST_FILE, _MOST_NAMED = 5000, 1024 * 1024, 20
_BOX = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+\[([ xX])\](?:\s+(.*)|$)")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})([^`]*)$")


def folders() -> list[str]:
    """Of every method: an agent may follow a skill that its task did not name."""
    return [method.plan_folder for method in methods().values()]


def candidates(root: Path) -> dict[str, tuple[int, int]]:
    """Each Markdown file in the plan folders, with its time of change and its size."""
    found = {}
    files = (file for folder in folders() for file in (root / folder).rglob("*.md"))
    for file in islice(files, _MOST_FILES):
        with suppress(OSError):  # it went as we looked
            if file.is_file() and file.resolve().is_relative_to(root.resolve()):
                facts = file.stat()
                found[str(file.relative_to(root))] = facts.st_mtime_ns, facts.st_size
    return found


def folders_to_watch(root: Path) -> set[Path]:
    """With those above them, in which a plan folder may yet appear."""
    above = {root / parent for folder in folders() for parent in Path(folder).parents}
    return above | {Path(inner) for each in folders() for inner, _, _ in os.walk(root / each)}


async def read_plan(root: Path, worktree: Worktree) -> PlanOut | None:
    names = set(await asyncio.to_thread(candidates, root))
    # Another task's plan, which came with the base or with a merge of it, is not ours to finish.
    for revision in (worktree.base_commit, f"refs/heads/{worktree.base_branch}"):
        if names and await Git(root).commit_of(revision):
            names -= await _as_in(Git(root), revision)
    return await asyncio.to_thread(_count, root, sorted(names)) if names else None


async def _as_in(git: Git, revision: str) -> set[str]:
    there = await git.fields("ls-tree", "-rz", "--name-only", revision, "--", *folders())
    changed = await git.fields(
        "diff", "-z", "--name-only", "--no-renames", revision, "--", *folders()
    )
    return set(there).difference(changed)


def _count(root: Path, names: list[str]) -> PlanOut:
    found: list[tuple[bool, str]] = []
    for name in names:
        text = read_plain(root / name, _LARGEST_FILE, follow=True)
        found += boxes(text.decode("utf-8-sig", errors="replace"))
    left = [text[:200] for ticked, text in found if not ticked]
    return PlanOut(
        files=[printable(name) for name in names[:_MOST_NAMED]],
        total=len(found),
        open=len(left),
        next=left[:_MOST_NAMED],
    )


def boxes(markdown: str) -> list[tuple[bool, str]]:
    """Whether each is ticked, and its text. One inside a code fence is only an example."""
    found, fence = [], ""
    for line in markdown.splitlines():
        if marks := _FENCE.match(line):
            closes = fence and marks[1].startswith(fence) and not marks[2].strip()
            fence = "" if closes else fence or marks[1]
        elif not fence and (box := _BOX.match(line)):
            found.append((box[1] != " ", (box[2] or "").strip()))
    return found
