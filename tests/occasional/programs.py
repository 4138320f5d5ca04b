"""Real servers beside a test, on loopback only."""

import os
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.support.waiting import wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, folder, port=None, **env):
    """Yields its log, once it listens on `port`."""
    log = folder / f"{Path(command[0]).name}.log"
    with log.open("wb") as output:
        process = psutil.Popen(
            [*map(str, command)],
            env={"HOME": str(folder), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", **env},
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )

    def listens():
        assert process.poll() is None, log.read_text()
        return any(c.status == "LISTEN" and c.laddr.port == port for c in process.net_connections())

    try:
        if port:
            wait_for(listens, log.read_text, 120)
        yield log
    finally:
        with suppress(psutil.Error):
            for each in [*process.children(recursive=True), process]:
                each.terminate()
        process.wait(45)


@contextmanager
def desktop(folder, port, size):
    """TigerVNC, which is an X server too. Yields its DISPLAY."""
    options = ["-rfbport", port, "-localhost", "-SecurityTypes", "None", "-UseBlacklist=0"]
    with running(["Xtigervnc", f":{port}", "-geometry", size, *options], folder, port):
        yield f":{port}"
