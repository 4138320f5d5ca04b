"""A `.venv` in the worktree, where the user's checkout has one and commands may name it."""

import os
import re

from dalang.runs.worktrees.environment.build import Environment

_UV = re.compile(r"\buv\b")


def wanted(environment: Environment, name: str, command: str | None) -> list[str]:
    """The ones to make before a command runs. `name` is the command's, such as "setup"."""
    return [
        venv
        for venv in environment.in_checkout
        if has_room_for(environment, venv) and _is_needed(os.path.basename(venv), name, command)
    ]


def has_room_for(environment: Environment, venv: str) -> bool:
    """A link on the branch must not lead it out of the worktree."""
    place = environment.moved.worktree / venv
    return not os.path.lexists(place) and place.parent.is_dir() and place.resolve() == place


def _is_needed(venv: str, name: str, command: str | None) -> bool:
    text, word = command or "", rf"(?<![\w.-]){re.escape(venv)}(?![\w.-])"
    if re.search(rf"(?<![\w./-])(?:venv|virtualenv) [^;&|\n]*{word}(?!/)", text):
        return False  # it makes its own
    if _UV.search(text):
        return bool(re.search(rf"{word}/bin/", text[: text.index("uv")]))
    # `setup` gets an empty place, unless it says that it expects one.
    return name != "setup" or bool(re.search(rf"{word}/bin/", text))
