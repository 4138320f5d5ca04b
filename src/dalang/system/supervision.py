"""The supervisor of `dalang serve`, which is no second process.

When the server ends for an update, its process becomes the updater, and that becomes the new
server. So the pid never changes, supervising costs nothing, and no old code outlives an install.
"""

import os
import sys
from collections.abc import Sequence
from typing import NoReturn

VARIABLE = "DALANG_SUPERVISOR"
#: Set the variable to this, and the process exits with `EXIT_TO_UPDATE` instead.
EXTERNAL = "external"
EXIT_TO_UPDATE, MOST_RESTARTS = 75, 5


def begin() -> None:
    """The variable names the process, so a server that only inherited it is not fooled."""
    if os.environ.get(VARIABLE) != "off" and restarts() is None:
        os.environ[VARIABLE] = f"{os.getpid()}:0"


def restarts() -> int | None:
    """For updates, since a person started this process. None if nothing supervises it."""
    if (value := os.environ.get(VARIABLE, "")) == EXTERNAL:
        return 0
    pid, _, count = value.partition(":")
    return int(count) if pid == str(os.getpid()) and count.isdecimal() else None


def update_and_restart(updater: Sequence[str], serve: Sequence[str]) -> NoReturn:
    if os.environ.get(VARIABLE) == EXTERNAL:
        sys.exit(EXIT_TO_UPDATE)
    os.environ[VARIABLE] = f"{os.getpid()}:{(restarts() or 0) + 1}"
    sys.stdout.flush()
    os.execv(updater[0], [*updater, sys.executable, "-P", "-m", "dalang", "serve", *serve])
