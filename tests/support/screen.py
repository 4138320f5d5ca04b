"""A person's terminal: a shell in a private tmux, typed into and read off the screen."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from tests.support.shell import Shell

T = TypeVar("T")


def until(condition: Callable[[], T | None], explain: Callable[[], object] = str) -> T:
    """The condition's first true value. For tests that have no event loop."""
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still waiting after 60 s.\n{explain()}"
        time.sleep(0.05)
    return value


@dataclass(frozen=True)
class Screen:
    shell: Shell
    socket: str

    def tmux(self, *arguments: str) -> str:
        return self.shell.ok("tmux", "-u", "-f", "/dev/null", "-S", self.socket, *arguments)

    def text(self) -> str:
        return self.tmux("capture-pane", "-pJ", "-S", "-")

    def enter(self, line: str) -> None:
        self.tmux("send-keys", "-l", line + "\r")

    def press(self, key: str) -> None:
        self.tmux("send-keys", key)

    def expect(self, wanted: str) -> None:
        until(lambda: wanted in self.text(), self.text)


@contextmanager
def open_screen(shell: Shell) -> Iterator[Screen]:
    with tempfile.TemporaryDirectory(prefix="screen-") as folder:
        screen = Screen(shell, f"{folder}/tmux")
        screen.tmux("new-session", "-d", "-x", "100", "-y", "30", "bash", "--norc")
        try:
            yield screen
        finally:
            screen.tmux("kill-server")
