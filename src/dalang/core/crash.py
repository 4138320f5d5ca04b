"""Named places between an intent and its effect, where the crash drill kills the server."""

import os
import signal

_ARMED = os.environ.get("DALANG_CRASH_AT")


def crash_point(name: str) -> None:
    if name == _ARMED:
        os.kill(os.getpid(), signal.SIGKILL)
