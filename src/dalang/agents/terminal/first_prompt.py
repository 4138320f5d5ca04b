"""Type a launch's first prompt, for a CLI that could otherwise take it only as an argument.

A file's name says how far it has come, so a restarted server goes on from there.
"""

import time
from pathlib import Path

from dalang.agents.session import LiveRun
from dalang.agents.terminal.keyboard import Keyboard
from dalang.agents.terminal.screen import InputBox, Tui, as_plain_words
from dalang.core.crash import crash_point

# All in seconds.
BETWEEN_ENTERS = 0.7
_SOONEST_LOOK, _LATEST_LOOK = 0.05, 2
_LOST_AFTER = 10  # a paste that the box does not show by then went to a dialog


class FirstPrompt:
    def __init__(self, run: LiveRun, tui: Tui, keyboard: Keyboard) -> None:
        self._run, self._tui, self._keyboard = run, tui, keyboard
        self._untyped = run.first_prompt
        self._pasted, self._entered = map(self._untyped.with_suffix, (".pasted", ".entered"))

    async def step(self) -> float | None:
        file = next(filter(Path.exists, (self._untyped, self._pasted, self._entered)), None)
        if file is None:
            return None
        if self._run.acknowledged and file != self._untyped:
            file.unlink()
            return None
        waited = time.time() - file.stat().st_mtime
        acted = await self._advance(file, waited)
        return _SOONEST_LOOK if acted else min(max(waited / 10, _SOONEST_LOOK), _LATEST_LOOK)

    async def _advance(self, file: Path, waited: float) -> bool:
        keyboard = self._keyboard
        box = self._tui.input_box(await keyboard.screen())
        is_lost = file == self._pasted and waited > _LOST_AFTER
        if box is InputBox.EMPTY and (file == self._untyped or is_lost):
            text = as_plain_words(file.read_bytes().decode())
            await keyboard.stage(buffer := f"prompt-{self._run.launch_id}", text)
            file.rename(self._pasted).touch()
            await keyboard.paste(buffer)
            crash_point("prompt.pasted")
            return True
        if box is not InputBox.FILLED or (file == self._entered and waited < BETWEEN_ENTERS):
            return False
        if file != self._untyped:
            file.rename(self._entered).touch()
            await keyboard.press("Enter")
        elif waited > BETWEEN_ENTERS:  # a person was quicker
            file.touch()
            await keyboard.press(self._tui.set_aside_key)
        else:
            return False
        return True
