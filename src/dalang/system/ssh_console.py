"""`python -m dalang.system.ssh_console FILE`: a login shell on the `Target` that the file holds.

It is a process of its own, so that a console outlives a restart of the server.
"""

import asyncio
import json
import os
import signal
import sys
import termios
import tty
from contextlib import suppress
from pathlib import Path

import asyncssh

from dalang.core.errors import DalangError
from dalang.system import ssh


async def _converse(target: ssh.Target) -> None:
    async with ssh.connect(target) as connection:
        shell: asyncssh.SSHClientProcess[bytes] = await connection.create_process(
            term_type="xterm-256color",
            term_size=tuple(os.get_terminal_size()),
            encoding=None,
            stderr=asyncssh.STDOUT,
        )

        def pass_keys() -> None:
            with suppress(OSError):
                if keys := os.read(0, 65536):
                    return shell.stdin.write(keys)
            return connection.abort()

        loop, cooked = asyncio.get_running_loop(), termios.tcgetattr(0)
        loop.add_signal_handler(
            signal.SIGWINCH, lambda: shell.change_terminal_size(*os.get_terminal_size())
        )
        loop.add_reader(0, pass_keys)
        tty.setraw(0, termios.TCSANOW)  # keys that were typed ahead are kept
        try:
            while output := await shell.stdout.read(65536):
                sys.stdout.buffer.write(output)
                sys.stdout.flush()
        finally:
            termios.tcsetattr(0, termios.TCSANOW, cooked)


if __name__ == "__main__":
    try:
        asyncio.run(_converse(ssh.Target(**json.loads(Path(sys.argv[1]).read_bytes()))))
    except (DalangError, OSError, asyncssh.Error) as error:
        sys.exit(f"The console has ended. {error}")
