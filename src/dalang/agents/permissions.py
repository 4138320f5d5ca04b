"""What `edits` mode leaves free. A CLI is told as much of it as its settings can express."""

import shlex
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from dalang.agents.base import CHECKPOINT_FILE
from dalang.agents.signals import PermissionAsked

#: Free in every mode: asking permission to ask would help nobody.
REPORTING_COMMANDS = ("dalang ask", "dalang phase", "dalang crew")
EDITING_COMMANDS = ("dalang checkpoint", "git add", "git commit")

_FILE_TOOLS = ("Write", "Edit", "apply_patch")


def is_free(asked: PermissionAsked, worktree: Path, free_commands: Sequence[str]) -> bool:
    """For what a CLI asks about in spite of its settings.

    Claude Code always asks before a write under `.claude/`, and Codex whenever its model wants
    to leave the sandbox.
    """
    if asked.tool == "Bash":
        return asked.subject.strip() in free_commands or _only_free_programs(asked.subject)
    is_path = asked.tool in _FILE_TOOLS and "\0" not in asked.subject
    if is_path and asked.subject.endswith(CHECKPOINT_FILE):
        # Resolved on one side only: a link in the checkpoint's place leads somewhere else.
        return (worktree / asked.subject).resolve() == worktree.resolve() / CHECKPOINT_FILE
    return False


def patches_only(asked: PermissionAsked, worktree: Path) -> bool:
    """Codex asks about its own folders in a worktree, which any command there may write."""
    if asked.tool != "apply_patch":
        return False
    root = worktree.resolve()
    files = [(root / name).resolve() for name in asked.subject.split("\n")]
    return all(root in file.parents and file != root / ".git" for file in files)


def _only_free_programs(command: str) -> bool:
    if any(sign in command for sign in "$`\n"):
        return False
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        words = list(lexer)
    except ValueError:
        return False
    if any(word and word != "&&" and not word.strip(lexer.punctuation_chars) for word in words):
        return False  # a pipe, a redirection or a subshell
    parts = [list(part) for joint, part in groupby(words, lambda word: word == "&&") if not joint]
    free = [program.split() for program in (*REPORTING_COMMANDS, *EDITING_COMMANDS)]
    return bool(parts) and all(part[:2] in free for part in parts)
