"""Look at a CLI's input box before typing into it. Claude Code and Codex draw theirs alike."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from itertools import takewhile
from pathlib import Path
from typing import ClassVar

from dalang.agents.signals import Dialog

_STYLE = re.compile(r"\x1b\[[\d;:]*m")
_COLOURS = r"(?:\x1b\[[34][\d;:]+m)*"
# A hint in an empty box is dim, but for its first letter where that is drawn as the cursor.
_HINT = re.compile(rf"(?:\x1b\[7m{_COLOURS}.)?\x1b\[(?:[01];)*2m{_COLOURS}[^\x1b]*")
_MARGIN = 2  # the prompt mark and a space; further lines are indented as far

# Escape could end a bracketed paste early, and the others are keys: Ctrl-C, Enter, Backspace.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# A first `/` is a command of the CLI, a first `!` runs in a shell, and these words end it.
_READ_AS_COMMAND = re.compile(r"\s*([/!]|(exit|quit|:w?q!?)\s*$)", re.IGNORECASE)
# After these, Enter adds a line or picks from a list of files or skills.
_SWALLOWS_ENTER = re.compile(r"(\\|(?<!\S)[@$#:/]\S{0,500})\Z")


@dataclass(frozen=True)
class Screen:
    """The visible part of a pane. Its lines keep their colours and styles as escape codes."""

    lines: Sequence[str]
    cursor_x: int
    cursor_y: int
    cursor_visible: bool


class InputBox(StrEnum):
    EMPTY = "empty"
    FILLED = "filled"
    UNSEEN = "unseen"  # a dialog or a menu has the keyboard, or we cannot tell


class Tui(ABC):
    """How to read one CLI's screen, which is done only around typing and dialogs."""

    #: The tmux key that empties the input box and keeps its text within a person's reach.
    set_aside_key: ClassVar[str]
    #: Whether that text comes back by itself after the next prompt.
    restores_draft: ClassVar[bool] = False
    #: Where the CLI records what its hooks leave out, such as an Esc.
    state_folder: Path | None = None

    @abstractmethod
    def input_box(self, screen: Screen) -> InputBox: ...

    @abstractmethod
    def in_dialog(self, conversation_id: str, screen: Screen) -> bool | None:
        """Whether a dialog is open, which no hook says once it is answered. None when unsure."""

    @abstractmethod
    def showing_dialog(self, screen: Screen, unsettled: Sequence[Dialog]) -> int | None:
        """Which of these has its dialog on the screen. None when unsure."""

    def shows_needless_menu(self, screen: Screen) -> bool:
        """Whether a menu is open that decides nothing for a run, and that Escape closes."""
        return False

    def dialog_key(self, *, allow: bool) -> str:
        """The tmux key that allows such a dialog's request once, or dismisses the dialog."""
        return "1" if allow else "Escape"

    def is_pending(self, transcript: Path, typed: str, entered_at: datetime) -> bool:
        """Whether a later prompt could still overtake this one, which the CLI acknowledged."""
        return False

    def is_idle(self, conversation_id: str) -> bool:
        """Whether the state files show this conversation at its prompt. False when unsure."""
        return False


def plain_lines(screen: Screen) -> list[str]:
    return [_STYLE.sub("", line) for line in screen.lines]


def read_input_box(screen: Screen, mark: str, *, border: str = "") -> InputBox:
    """The box is the lines from the cursor up to one that starts with `mark`, under a `border`."""
    lines = plain_lines(screen)[: screen.cursor_y + 1]
    indented = sum(1 for _ in takewhile(lambda line: not line[:_MARGIN].strip(), reversed(lines)))
    top = screen.cursor_y - indented
    if not (0 < top < len(lines) and lines[top].startswith(mark)):
        return InputBox.UNSEEN
    if not lines[top - 1].startswith(border):
        return InputBox.UNSEEN
    typed = _STYLE.sub("", _HINT.sub("", screen.lines[top])).removeprefix(mark).strip()
    at_start = (screen.cursor_x, screen.cursor_y) == (_MARGIN, top)
    return InputBox.EMPTY if at_start and not typed else InputBox.FILLED


def pasteable(text: str) -> str:
    """The text, with a visible symbol for each control character but tab and newline."""

    def symbol(control: re.Match[str]) -> str:
        code = ord(control[0])
        return chr(0x2400 + code) if code < 0x20 else "\N{REPLACEMENT CHARACTER}"

    return _CONTROLS.sub(symbol, re.sub(r"\r\n?", "\n", text))


def as_plain_words(text: str) -> str:
    """What to paste so that a CLI hands this text to its model and does not act on it."""
    text = pasteable(text)
    if _READ_AS_COMMAND.match(text):
        text = f"Message: {text}"
    return f"{text} " if _SWALLOWS_ENTER.search(text) else text


def letters(text: str) -> str:
    """What is left of a text however a CLI wraps, indents or quotes it."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text)))
