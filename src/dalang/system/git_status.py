"""What `git status` says of a checkout, parsed."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from dalang.system.git import Git
from dalang.system.plain_files import read_plain

# How many space-separated fields come before the path, for each kind of line.
_FIELDS = {"1": 8, "u": 10, "?": 1, "!": 1}
_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


@dataclass(frozen=True)
class Change:
    path: str  # ends in "/" for a folder that git does not look into
    staged: bool = False
    unstaged: bool = False  # the file differs from the index, or is not in it
    untracked: bool = False
    ignored: bool = False
    conflicted: bool = False
    submodule: bool = False
    new: bool = False  # HEAD does not have it
    gone: bool = False  # deleted, from the index or from the disk


@dataclass(frozen=True)
class Status:
    head: str | None
    branch: str | None
    changes: list[Change]


async def read_status(git: Git, *options: str) -> Status:
    lines = await git.fields(
        *("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"),
        *("--untracked-files=all", "--ignore-submodules=none", *options),
    )
    headers: Mapping[str, str] = dict(
        line[2:].partition(" ")[::2] for line in lines if line.startswith("# ")
    )
    head, branch = headers["branch.oid"], headers["branch.head"]
    return Status(
        head=None if head == "(initial)" else head,
        branch=None if branch == "(detached)" else branch,
        changes=[_change(line) for line in lines if not line.startswith("# ")],
    )


def unfinished_operation(own_dir: Path) -> str | None:
    """The rebase, merge, cherry-pick or revert that a checkout is in the middle of."""
    return next((name for file, name in _OPERATIONS.items() if (own_dir / file).exists()), None)


def being_rebased(git_dir: Path) -> dict[str, Path]:
    """Each with its checkout's git folder. They look free, but to move one wrecks the rebase."""
    return {
        os.fsdecode(read_plain(file)).strip().removeprefix("refs/heads/"): own_dir
        for own_dir in (git_dir, *git_dir.glob("worktrees/*"))
        for file in own_dir.glob("rebase-*/head-name")
    }


def _change(line: str) -> Change:
    kind, *fields, path = line.split(" ", _FIELDS[line[0]])
    if not fields:
        return Change(path, unstaged=True, untracked=True, ignored=kind == "!", new=True)
    index, tree, submodule = fields[0][0], fields[0][1], fields[1].startswith("S")
    return Change(
        path,
        staged=index != ".",
        unstaged=tree != ".",
        conflicted=kind == "u",
        submodule=submodule,
        new=kind == "1" and "A" in (index, tree),
        gone=kind == "1" and "D" in (index, tree),
    )
