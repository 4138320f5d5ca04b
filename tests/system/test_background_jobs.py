import os
import signal
import subprocess

import pytest

from dalang.system.background_jobs import find_jobs
from tests.support.waiting import wait_for

MARK = "TEST_COMMAND_MARK"
SERVER = "python3 -m http.server 0 --bind 127.0.0.1"
ISOLATED = "bwrap --dev-bind / / --unshare-net --unshare-pid --die-with-parent"
STAND_IN = "python3 -c 'import time; time.sleep(60)'"
WATCHER = "import ctypes, time; c = ctypes.CDLL(None); c.inotify_add_watch(c.inotify_init(), b'.', 2); time.sleep(60)"  # noqa: E501


@pytest.mark.parametrize(
    ("command", "awaited"),
    [
        ("sleep 60; echo last", ["sleep 60"]),
        ("sleep 60 | cat", ["sleep 60"]),
        (f"{SERVER} 2>&1 | cat", []),
        (f"{SERVER} & sleep 60; wait", ["sleep 60"]),
        (f"{ISOLATED} sh -c '{SERVER}; true'", []),
        (f"{ISOLATED} sh -c '{SERVER} & sleep 60; wait'", ["sleep 60"]),
        (f'python3 -c "{WATCHER}"', []),
        ("python3 -c 'import time; time.sleep(60)' --watch", []),
        (f"{STAND_IN} sh -c x & {SERVER}; wait", []),
        (f"exec {STAND_IN} sh -c x", ["a command"]),
        ("while true; do sleep 60; done", []),
        ("while true; do sleep 60; break; done", ["sleep 60"]),
    ],
)
def test_what_is_worth_waiting_for(command, awaited, tmp_path):
    hook_and_command = ["sh", "-c", f'sleep 61 & {MARK}=1 sh -c "$0"; true', command]
    cli = subprocess.Popen(hook_and_command, cwd=tmp_path, start_new_session=True)

    def as_expected():
        jobs = find_jobs(cli.pid, MARK)
        return jobs and [job.name for job in jobs if not job.is_service] == awaited

    try:
        wait_for(as_expected, lambda: find_jobs(cli.pid, MARK))
    finally:
        os.killpg(cli.pid, signal.SIGKILL)
        cli.wait()
