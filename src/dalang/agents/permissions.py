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
_OPERATORS = "();<>|&"


def is_free(asked: PermissionAsked, worktree: Path, free_commands: Sequence[str]) -> bool:
    """For what a CLI asks about in spite of its settings.

    Claude Code always asks before a write under `.claude/`, and Codex whenever its model wants
    to leave the sandbox.
    """
    if asked.tool == "Bash":
        programs = (*REPORTING_COMMANDS, *EDITING_COMMANDS)
        return asked.subject.strip() in free_commands or runs_only(programs, asked.subject)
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


def runs_only(programs: Sequence[str], command: str) -> bool:
    """Each of `programs` is the first words of a command."""
    if any(sign in command for sign in "$`\n"):
        return False
    words = words_of(command)
    if any(word and word != "&&" and not word.strip(_OPERATORS) for word in words):
        return False  # a pipe, a redirection or a subshell
    parts = [list(part) for joint, part in groupby(words, lambda word: word == "&&") if not joint]
    free = [program.split() for program in programs]
    return bool(parts) and all(any(part[: len(f)] == f for f in free) for part in parts)


def words_of(command: str) -> list[str]:
    """Each operator is one. None at all if a quote is not closed."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        return list(lexer)
    except ValueError:
        return []
