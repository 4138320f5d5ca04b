"""Typing into a run's pane in steps that a restarted server can check.

Text is first staged in a named tmux buffer, which pasting deletes. So a buffer that is still
there has not been pasted, and one that is gone has.
"""

import re
import shlex
import sys
import termios

from dalang.agents.base import Screen
from dalang.core.home import Home
from dalang.system.pty import local_modes
from dalang.system.tmux import PaneNotFound, Tmux, pane

#: Bytes. A terminal that collects whole lines for its program drops the rest of a longer one.
LONGEST_LINE = 4095 if sys.platform == "linux" else 1023

_ENDED = "The run's program has ended."
# Escape could end a bracketed paste early, and the others are keys: Ctrl-C, Enter, Backspace.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def pasteable(text: str) -> str:
    """The text, with a visible symbol for each control character but tab and newline."""

    def symbol(control: re.Match[str]) -> str:
        code = ord(control[0])
        return chr(0x2400 + code) if code < 0x20 else "\N{REPLACEMENT CHARACTER}"

    return _CONTROLS.sub(symbol, re.sub(r"\r\n?", "\n", text))


class Keyboard:
    def __init__(self, home: Home, run_id: str) -> None:
        self._tmux, self._pane = Tmux(home), pane(run_id)

    async def screen(self) -> Screen:
        capture = ("capture-pane", "-p", "-e", "-t", self._pane)
        cursor = ("display", "-p", "-t", self._pane, "#{cursor_x} #{cursor_y} #{cursor_flag}")
        *lines, last = (await self._tmux.run(*capture, ";", *cursor)).split("\n")
        x, y, visible = last.split()
        return Screen(lines, int(x), int(y), visible == "1")

    async def reads_lines(self) -> bool:
        """Whether the program takes whole lines, as `input()` does, and not single keys."""
        device = await self._tmux.run("display", "-p", "-t", self._pane, "#{pane_tty}")
        if (modes := local_modes(device)) is None:
            raise PaneNotFound(_ENDED)
        return bool(modes & termios.ICANON)

    async def stage(self, name: str, text: str) -> None:
        await self._tmux.run("load-buffer", "-b", name, "-", stdin=text.encode())

    async def staged(self) -> list[str]:
        # A new tmux server has no buffers either, so the pane must be there for this to count.
        listing = ("has-session", "-t", self._pane, ";", "list-buffers", "-F", "#{buffer_name}")
        return (await self._tmux.run(*listing)).split("\n")

    async def paste(self, name: str, *, as_keys: bool = False) -> None:
        bracketed = () if as_keys else ("-p",)
        paste = shlex.join(["paste-buffer", "-d", "-r", *bracketed, "-b", name, "-t", self._pane])
        # A paste into a dead pane crashes tmux 3.3, and every run with it. This is one step.
        unless_dead = ("if-shell", "-F", "-t", self._pane, "#{pane_dead}", "display -p dead")
        if await self._tmux.run(*unless_dead, paste):
            raise PaneNotFound(_ENDED)

    async def discard(self, name: str) -> None:
        await self._tmux.run("delete-buffer", "-b", name)

    async def press(self, key: str) -> None:
        await self._tmux.run("send-keys", "-t", self._pane, key)
