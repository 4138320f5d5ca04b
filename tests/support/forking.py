"""Hundreds of servers start in one run of the tests, and imports are most of each start.

So each is forked from a process that has done them, and begins with a migrated database. It is
still `dalang serve` in a process of its own. The command line's tests start it the slow way.
"""

import ctypes
import multiprocessing
import os
import signal
import sys
import tempfile
import time
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from dalang.core.home import Home, write_private
from dalang.core.migrate import migrate

#: A variable that names the network namespace in which to serve.
NETWORK = "TEST_NETWORK_NAMESPACE"
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload([__name__, "tests.support.preloaded"])


@cache
def _migrated() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        migrate(home := Home(Path(folder)), datetime.now(UTC))
        return home.database.read_bytes()


def give_database(home: Home) -> None:
    if not home.database.exists():
        home.create()
        write_private(home.database, _migrated())


def _run(arguments: list[str], env: dict[str, str], folder: Path, output: Path) -> None:
    from dalang.cli.main import main

    if namespace := env.get(NETWORK):
        with open(namespace) as file:  # `os.setns` came with Python 3.12
            assert ctypes.CDLL(None).setns(file.fileno(), 0) == 0
    os.environ.clear()
    os.environ.update(env)
    os.chdir(folder)
    time.tzset()
    tempfile.tempdir = None
    with output.open("ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    sys.argv = ["dalang", *arguments]
    main()


class Forked:
    """The part of `subprocess.Popen` that tests use."""

    def __init__(self, arguments: list[str], env: dict[str, str], folder: Path, output: Path):
        self._process = _CONTEXT.Process(target=_run, args=(arguments, env, folder, output))
        self._process.start()
        self.pid, self.kill = self._process.pid, self._process.kill
        self.terminate = self._process.terminate

    def poll(self) -> int | None:
        return self._process.exitcode

    def wait(self, timeout: float | None = None) -> int:
        self._process.join(timeout)
        assert self._process.exitcode is not None, "The server is still running."
        return self._process.exitcode

    def send_signal(self, number: signal.Signals) -> None:
        os.kill(self.pid, number)
