"""Named places between an intent and its effect, where the crash drill kills the server."""

import os
import signal


def crash_point(name: str) -> None:
    if name == os.environ.get("DALANG_CRASH_AT"):
        os.kill(os.getpid(), signal.SIGKILL)
