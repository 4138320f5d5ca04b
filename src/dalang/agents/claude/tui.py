"""Read Claude Code's screen and its state files."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

from dalang.agents.claude import prompt_queue, user_state
from dalang.agents.signals import Asked, Dialog
from dalang.agents.terminal.screen import (
    InputBox,
    Screen,
    Tui,
    letters,
    plain_lines,
    read_input_box,
)

_LIMIT_MENU = re.compile(r"(❯ )?\d\. Stop and wait for limit to reset")


class ClaudeTui(Tui):
    set_aside_key = "C-s"
    restores_draft = True
    state_folder: Path

    def __init__(self, env: Mapping[str, str], sandbox_folder: Path | None) -> None:
        self.state_folder = (sandbox_folder or user_state.own_folder(env)) / "sessions"
        self._is_sandboxed = sandbox_folder is not None

    def input_box(self, screen: Screen) -> InputBox:
        return read_input_box(screen, "❯", border="─")

    def shows_needless_menu(self, screen: Screen) -> bool:
        """The one at a usage limit, which outlasts the limit. Dalang does the waiting itself."""
        lines = [line.strip() for line in plain_lines(screen) if line.strip()]
        is_menu = bool(lines) and "esc to cancel" in lines[-1].lower()
        return is_menu and any(map(_LIMIT_MENU.fullmatch, lines[-8:]))

    def is_pending(self, transcript: Path, typed: str, entered_at: datetime) -> bool:
        return prompt_queue.is_pending(transcript, typed, entered_at)

    def is_idle(self, conversation_id: str) -> bool:
        return self._status(conversation_id) == "idle"

    def in_dialog(self, conversation_id: str, screen: Screen) -> bool | None:
        status = self._status(conversation_id)
        return {"waiting": True, "busy": False, "idle": False}.get(status or "")

    def showing_dialog(self, screen: Screen, unsettled: Sequence[Dialog]) -> int | None:
        if self.input_box(screen) is not InputBox.UNSEEN:
            return None
        shown = letters("".join(plain_lines(screen)))
        return next((n for n, one in enumerate(unsettled) if letters(_name(one)) in shown), None)

    def _status(self, conversation_id: str) -> str | None:
        return user_state.conversation_status(
            self.state_folder, conversation_id, self._is_sandboxed
        )


def _name(dialog: Dialog) -> str:
    """Words that its dialog shows whole, however narrow the terminal is."""
    if isinstance(dialog, Asked):
        return dialog.parts[0].text[:40]
    if dialog.tool != "Bash":
        return (dialog.subject.rpartition("/")[2] or dialog.tool.rpartition("__")[2])[:40]
    return dialog.subject[:40]
