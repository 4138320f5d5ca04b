"""A real server beside a test, on loopback only."""

import os
import socket
import subprocess
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.support.waiting import wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@dataclass
class Program:
    process: psutil.Popen
    log: Path

    def address(self, port):
        """Waits until it listens."""

        def listens():
            assert self.process.poll() is None, self.log.read_text()
            sockets = self.process.net_connections()
            return any(each.status == "LISTEN" and each.laddr.port == port for each in sockets)

        wait_for(listens, self.log.read_text, 120)
        return f"127.0.0.1:{port}"


@contextmanager
def started(command, folder, end=psutil.Process.terminate, **env):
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
    try:
        yield Program(process, log)
    finally:
        with suppress(psutil.Error):
            for each in [*process.children(recursive=True), process]:
                with suppress(psutil.Error):
                    end(each)
        process.wait(45)
