"""Typing into a run's pane in steps that a restarted server can check.

Text is first staged in a named tmux buffer, which pasting deletes. So a buffer that is still
there has not been pasted, and one that is gone has.
"""

import shlex
import sys
import termios

from dalang.agents.session import SessionEnded
from dalang.agents.terminal.screen import Screen
from dalang.core.home import Home
from dalang.system.pty import local_modes
from dalang.system.tmux import PaneNotFound, Tmux, pane

#: Bytes. A terminal that collects whole lines for its program drops the rest of a longer one.
LONGEST_LINE = 4095 if sys.platform == "linux" else 1023

_ENDED = "The run's program has ended."


class Keyboard:
    def __init__(self, home: Home, run_id: str) -> None:
        self._tmux, self._pane = Tmux(home), pane(run_id)

    async def _run(self, *args: str, stdin: bytes | None = None) -> str:
        try:
            return await self._tmux.run(*args, stdin=stdin)
        except PaneNotFound:
            raise SessionEnded(_ENDED) from None

    async def screen(self) -> Screen:
        capture = ("capture-pane", "-p", "-e", "-t", self._pane)
        cursor = ("display", "-p", "-t", self._pane, "#{cursor_x} #{cursor_y} #{cursor_flag}")
        *lines, last = (await self._run(*capture, ";", *cursor)).split("\n")
        x, y, visible = last.split()
        return Screen(lines, int(x), int(y), visible == "1")

    async def reads_lines(self) -> bool:
        """Whether the program takes whole lines, as `input()` does, and not single keys."""
        device = await self._run("display", "-p", "-t", self._pane, "#{pane_tty}")
        if (modes := local_modes(device)) is None:
            raise SessionEnded(_ENDED)
        return bool(modes & termios.ICANON)

    async def stage(self, name: str, text: str) -> None:
        await self._run("load-buffer", "-b", name, "-", stdin=text.encode())

    async def staged(self) -> list[str]:
        # A new tmux server has no buffers either, so the pane must be there for this to count.
        listing = ("has-session", "-t", self._pane, ";", "list-buffers", "-F", "#{buffer_name}")
        return (await self._run(*listing)).split("\n")

    async def paste(self, name: str, *, as_keys: bool = False) -> None:
        bracketed = () if as_keys else ("-p",)
        paste = shlex.join(["paste-buffer", "-d", "-r", *bracketed, "-b", name, "-t", self._pane])
        # A paste into a dead pane crashes tmux 3.3, and every run with it. This is one step.
        unless_dead = ("if-shell", "-F", "-t", self._pane, "#{pane_dead}", "display -p dead")
        if await self._run(*unless_dead, paste):
            raise SessionEnded(_ENDED)

    async def discard(self, name: str) -> None:
        await self._run("delete-buffer", "-b", name)

    async def press(self, key: str) -> None:
        await self._run("send-keys", "-t", self._pane, key)
