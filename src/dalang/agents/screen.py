"""Look at a CLI's input box before typing into it. Claude Code and Codex draw theirs alike."""

import re
import unicodedata
from itertools import takewhile

from dalang.agents.base import InputBox, Screen

_STYLE = re.compile(r"\x1b\[[\d;:]*m")
_COLOURS = r"(?:\x1b\[[34][\d;:]+m)*"
# A hint in an empty box is dim, but for its first letter where that is drawn as the cursor.
_HINT = re.compile(rf"(?:\x1b\[7m{_COLOURS}.)?\x1b\[(?:[01];)*2m{_COLOURS}[^\x1b]*")
_MARGIN = 2  # the prompt mark and a space; further lines are indented as far

# A first `/` is a command of the CLI, a first `!` runs in a shell, and these words end it.
_READ_AS_COMMAND = re.compile(r"\s*([/!]|(exit|quit|:w?q!?)\s*$)", re.IGNORECASE)
# After these, Enter adds a line or picks from a list of files or skills.
_SWALLOWS_ENTER = re.compile(r"(\\|(?<!\S)[@$#:/]\S{0,500})\Z")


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


def defuse(text: str) -> str:
    if _READ_AS_COMMAND.match(text):
        text = f"Message: {text}"
    return f"{text} " if _SWALLOWS_ENTER.search(text) else text


def letters(text: str) -> str:
    """What is left of a text however a CLI wraps, indents or quotes it."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text)))
