"""A program on a pseudo-terminal of its own, read and written without blocking."""

import asyncio
import contextlib
import os
import signal
import termios
import tty
from collections.abc import AsyncIterator, Mapping, Sequence
from pathlib import Path

READ_AHEAD = 64 * 1024


class Pty:
    """Reads at most `READ_AHEAD` ahead of its reader; after that the program's writes wait."""

    def __init__(self, master: int, process: asyncio.subprocess.Process) -> None:
        self._master, self._process = master, process
        self._loop = asyncio.get_running_loop()
        self._output = bytearray()
        self._ended = False
        self._readable = asyncio.Event()
        self._hurried = asyncio.Event()
        self._loop.add_reader(master, self._collect)

    async def read(self) -> bytes:
        """All output since the last read, once there is some. Empty at the end."""
        if not self._ended:
            await self._readable.wait()
        self._readable.clear()
        self._hurried.clear()
        output, self._output = bytes(self._output), bytearray()
        if len(output) >= READ_AHEAD and not self._ended:
            self._loop.add_reader(self._master, self._collect)
        return output

    async def gather(self, seconds: float) -> None:
        """Let output pile up for a while, but not past a full buffer or the next write."""
        timer = self._loop.call_later(seconds, self._hurried.set)
        try:
            await self._hurried.wait()
        finally:
            timer.cancel()

    async def write(self, data: bytes) -> None:
        """Raises `OSError` once the program has gone."""
        self._hurried.set()
        rest = memoryview(data)
        while rest:
            try:
                rest = rest[os.write(self._master, rest) :]
            except BlockingIOError:
                if self._ended:
                    raise
                await self._writable()

    def resize(self, cols: int, rows: int) -> None:
        termios.tcsetwinsize(self._master, (rows, cols))
        # It is not the program's controlling terminal, so the kernel would not tell it.
        with contextlib.suppress(ProcessLookupError):
            self._process.send_signal(signal.SIGWINCH)

    async def close(self) -> None:
        self._loop.remove_reader(self._master)
        with contextlib.suppress(ProcessLookupError):
            self._process.kill()
        os.close(self._master)
        await self._process.wait()

    def _collect(self) -> None:
        try:
            data = os.read(self._master, READ_AHEAD)
        except BlockingIOError:
            return
        except OSError:  # how Linux says that the other end has closed
            data = b""
        self._output += data
        self._ended = not data
        self._readable.set()
        if self._ended or len(self._output) >= READ_AHEAD:
            self._loop.remove_reader(self._master)
            self._hurried.set()

    async def _writable(self) -> None:
        ready = asyncio.Event()
        self._loop.add_writer(self._master, ready.set)
        try:
            await ready.wait()
        finally:
            self._loop.remove_writer(self._master)


@contextlib.asynccontextmanager
async def open_pty(
    argv: Sequence[str | Path], *, env: Mapping[str, str], cols: int, rows: int
) -> AsyncIterator[Pty]:
    master, slave = os.openpty()
    try:
        tty.setraw(slave)  # else the kernel echoes and rewrites keys that come before the program
        termios.tcsetwinsize(slave, (rows, cols))
        os.set_blocking(master, False)
        process = await asyncio.create_subprocess_exec(
            *argv, env=env, stdin=slave, stdout=slave, stderr=slave, start_new_session=True
        )
    except BaseException:
        os.close(master)
        raise
    finally:
        os.close(slave)
    pty = Pty(master, process)
    try:
        yield pty
    finally:
        await pty.close()


def hides_typing(device: str) -> bool:
    """Whether a terminal is reading a line without showing it, as at a password prompt."""
    return (local_modes(device) or 0) & (termios.ICANON | termios.ECHO) == termios.ICANON


def local_modes(device: str) -> int | None:
    """A terminal's `c_lflag`. None once it has gone."""
    try:
        with open(os.open(device, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK), "rb", 0) as terminal:
            return int(termios.tcgetattr(terminal)[tty.LFLAG])
    except (OSError, termios.error):
        return None
