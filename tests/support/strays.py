"""Ends the processes that tests leave behind, even if pytest is interrupted or killed.

They are known by their environment, since tmux and the runs leave the tree of processes.
"""

import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

#: The folder of the server or the session that a process belongs to. A server that `dalang do`
#: starts keeps `XDG_*`.
MARK = "XDG_TEST_SERVER_FOLDER"


def _end(is_stray):
    """Until none is left, since one may start another meanwhile."""
    while True:
        killed = False
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if is_stray(process):
                    process.kill()
                    killed = True
        if not killed:
            return


def end_those_of_this_test():
    """Those that inherited its environment. The fork server is for later tests too."""
    ours = {name: os.environ[name] for name in (MARK, "PYTEST_CURRENT_TEST")}.items()
    _end(lambda p: ours <= p.environ().items() and "multiprocessing" not in "".join(p.cmdline()))


@contextmanager
def ended_afterwards(folder):
    """Another process does it when its input ends, which happens however this one ends."""
    command = [sys.executable, "-P", __file__, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True):
        os.environ[MARK] = str(folder)
        yield


def _belongs_to(folder, process):
    env = process.environ()
    return any(Path(env.get(name, "")).is_relative_to(folder) for name in (MARK, "HOME"))


if __name__ == "__main__":
    sys.stdin.read()
    _end(lambda process: _belongs_to(sys.argv[1], process))
