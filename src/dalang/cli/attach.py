"""Join this terminal to a run's, through the server's terminal WebSocket."""

import contextlib
import json
import os
import select
import signal
import sys
import termios
import threading
import tty
from collections.abc import Iterator

from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.sync.client import ClientConnection, connect

from dalang.cli.client import Address, NoServer
from dalang.core.errors import DalangError

DETACH_KEY = "Ctrl-]"
# Ctrl-] as a control character, and as terminals send it once a program asks for extended keys.
_DETACH = (b"\x1d", b"\x1b[93;5u", b"\x1b[27;5;93~")
# Undo what the far side may have switched on: scroll region, mouse, focus reports, bracketed
# paste, extended and application keys, colours and a hidden cursor. Then go to the last line.
_RESET = (
    b"\x1b[r\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2004l\x1b[>4m"
    b"\x1b[?1l\x1b>\x1b[0m\x1b[?25h\x1b[999;1H\r\n"
)


def attach(address: Address, path: str) -> str | None:
    """Returns the server's reason for closing, or None when the user detached."""
    columns, rows = os.get_terminal_size()
    url = f"ws{address.url.removeprefix('http')}/api{path}?cols={columns}&rows={rows}"
    try:
        headers = {"Authorization": f"Bearer {address.token}"}
        with (
            connect(url, additional_headers=headers, proxy=None, max_size=None) as socket,
            _raw_terminal(),
        ):
            return _relay(socket)
    except (OSError, WebSocketException) as error:
        raise NoServer(f"Cannot reach the run's terminal: {error}. Attach again.") from error


@contextlib.contextmanager
def _raw_terminal() -> Iterator[None]:
    keyboard = sys.stdin.fileno()
    saved = termios.tcgetattr(keyboard)
    tty.setraw(keyboard)
    try:
        yield
    finally:
        _paint(_RESET)
        termios.tcsetattr(keyboard, termios.TCSAFLUSH, saved)


def _paint(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def _relay(socket: ClientConnection) -> str | None:
    keyboard = sys.stdin.fileno()
    # One pipe wakes the loop for both a resize and the socket's end.
    wakeups, wake = os.pipe()
    signal.signal(signal.SIGWINCH, lambda *_: os.write(wake, b"r"))

    def show_output() -> None:
        with contextlib.suppress(ConnectionClosed, OSError):
            for frame in socket:
                if isinstance(frame, bytes):
                    _paint(frame)
        os.write(wake, b"x")

    painter = threading.Thread(target=show_output, daemon=True)
    painter.start()
    try:
        with contextlib.suppress(ConnectionClosed):
            while True:
                if wakeups in select.select([keyboard, wakeups], [], [])[0]:
                    if b"x" in os.read(wakeups, 64):
                        break
                    columns, rows = os.get_terminal_size()
                    socket.send(json.dumps({"type": "resize", "cols": columns, "rows": rows}))
                    continue
                typed = os.read(keyboard, 16384)
                if not typed or any(key in typed for key in _DETACH):
                    return None
                socket.send(typed)
    finally:
        socket.close()
        painter.join()
    if socket.close_code != 1000:
        raise DalangError(socket.close_reason or "The server went away. The run goes on.")
    return socket.close_reason or "The run's terminal has closed."
