"""Read Codex's screen."""

import re
from collections.abc import Sequence

from dalang.agents.signals import Asked, Dialog
from dalang.agents.terminal.screen import (
    InputBox,
    Screen,
    Tui,
    letters,
    plain_lines,
    read_input_box,
)

_HEADING = re.compile(r"  (Would you like to |Do you want to |Field \d+/|Question \d+/)")
_ALLOW_ONCE = re.compile(r"[› ]+1\. (Yes, (proceed|just this once)|Allow\b)")


class CodexTui(Tui):
    set_aside_key = "C-c"  # Up brings the text back

    def input_box(self, screen: Screen) -> InputBox:
        # Its menus mark their chosen row as the box is marked, but they hide the cursor.
        return read_input_box(screen, "›") if screen.cursor_visible else InputBox.UNSEEN

    def in_dialog(self, conversation_id: str, screen: Screen) -> bool | None:
        if self.input_box(screen) is InputBox.EMPTY:
            return False
        return (not screen.cursor_visible and _has_dialog(plain_lines(screen))) or None

    def showing_dialog(self, screen: Screen, unsettled: Sequence[Dialog]) -> int | None:
        if self.input_box(screen) is not InputBox.UNSEEN:
            return None
        return _showing_dialog(plain_lines(screen), unsettled)


def _has_dialog(lines: Sequence[str]) -> bool:
    return any(_ALLOW_ONCE.match(line) or _HEADING.match(line) for line in lines)


def _showing_dialog(lines: Sequence[str], unsettled: Sequence[Dialog]) -> int | None:
    if not _has_dialog(lines):
        return None
    is_permission = any(map(_ALLOW_ONCE.match, lines))
    headings = [number for number, line in enumerate(lines) if _HEADING.match(line)]
    fitting = [n for n, one in enumerate(unsettled) if isinstance(one, Asked) != is_permission]
    if len(fitting) == 1:
        return fitting[0]
    if not headings:
        return None
    # Parallel tools queue their dialogs, and a key must never allow the wrong one. The longest
    # name wins, since the dialog for `rm a b` also shows `rm a`.
    shown = letters("".join(lines[headings[-1] :]))
    names = {n: name for n in fitting if (name := letters(_name(unsettled[n]))) and name in shown}
    longest = [n for n, name in names.items() if len(name) == max(map(len, names.values()))]
    return longest[0] if len(longest) == 1 else None


def _name(dialog: Dialog) -> str:
    if isinstance(dialog, Asked):
        return dialog.parts[0].text
    if dialog.tool == "apply_patch":
        return dialog.subject.partition("\n")[0].rpartition("/")[2]
    return dialog.subject or dialog.tool.rpartition("__")[2]
