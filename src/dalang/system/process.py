"""Start a program from an argument list and wait for it, with a deadline."""

import asyncio
import contextlib
import math
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, BinaryIO

from dalang.core.errors import DalangError
from dalang.system.pipes import drain, feed
from dalang.system.process_tree import wait_for_exit


class ProgramMissing(DalangError):
    status = 409
    code = "program_missing"


class ProgramTimedOut(DalangError):
    status = 504
    code = "program_timed_out"


@dataclass(frozen=True)
class Finished:
    code: int
    stdout: bytes
    stderr: bytes
    #: It printed more than was allowed, and was ended for that.
    is_cut: bool = False

    @property
    def ok(self) -> bool:
        return self.code == 0

    @property
    def text(self) -> str:
        """Standard output without its last newline."""
        return self.stdout.decode(errors="replace").removesuffix("\n")

    @property
    def complaint(self) -> str:
        """The end of what the program said about a failure."""
        return (self.stderr or self.stdout).decode(errors="replace").strip()[-2000:]


async def run(
    argv: Sequence[str | Path],
    *,
    timeout: float | None,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes | BinaryIO | None = None,
    largest: float = math.inf,
) -> Finished:
    """Run a program to its end. Past the deadline, it and its process group are killed.

    Only a server has no deadline. It is ended in the same way when its caller is cancelled,
    and when it has printed more than `largest` bytes on either stream.
    """
    name = Path(argv[0]).name
    piped, source = (stdin, subprocess.PIPE) if isinstance(stdin, bytes) else (b"", stdin)
    try:
        # `Popen` uses vfork. uvloop would fork the whole server, and stall every terminal for that.
        process = subprocess.Popen(
            argv,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL if source is None else source,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # Its own session: no terminal to prompt on, and Ctrl-C on the server spares it.
            start_new_session=True,
        )
    except (FileNotFoundError, PermissionError) as error:
        raise ProgramMissing(f"Cannot start {name}: {error.strerror}.") from error

    async def collect(pipe: IO[bytes]) -> bytes:
        if len(content := await drain(pipe, largest)) > largest:
            await _end_group(process)
        return content

    try:
        async with asyncio.timeout(timeout), asyncio.TaskGroup() as streams:
            if process.stdin:
                streams.create_task(feed(process.stdin, piped))
            stdout, stderr = (
                streams.create_task(collect(pipe))
                for pipe in (process.stdout, process.stderr)
                if pipe
            )
            await _exit(process)
    except TimeoutError:
        await _end_group(process)
        raise ProgramTimedOut(f"{name} timed out after {timeout:g} s.") from None
    except asyncio.CancelledError:
        await _end_group(process)
        raise
    is_cut = max(len(stdout.result()), len(stderr.result())) > largest
    return Finished(process.returncode, stdout.result(), stderr.result(), is_cut)


async def _exit(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        await wait_for_exit(process.pid)
        process.wait()


async def _end_group(process: subprocess.Popen[bytes]) -> None:
    # SIGTERM first: it lets git remove its lock files.
    for ending in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, ending)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(_exit(process), 1)
