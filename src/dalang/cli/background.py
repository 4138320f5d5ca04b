"""Start the home's server in the background, and wait for it to end."""

import fcntl
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

from dalang.cli.client import Client, NoServer, is_local
from dalang.cli.shells import for_a_server
from dalang.core.errors import DalangError
from dalang.system.blocking import start_detached

if TYPE_CHECKING:
    from subprocess import Popen

_START_SECONDS = 120  # a first start migrates the database


def is_up(client: Client) -> bool:
    try:
        client.get("/health")
    except NoServer:
        return False
    return True


def ensure_server(client: Client) -> bool:
    """Start the server unless one runs. Returns whether this call started it."""
    if not is_local() or is_up(client):
        return False
    home = client.home
    home.create()
    with (home.root / "start.lock").open("a") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)  # of two commands at once, the second finds it running
        if is_up(client):
            return False
        log = home.logs / "start.log"
        log.write_bytes(b"")
        server = start_detached(
            [sys.executable, "-P", "-m", "dalang", "serve", "--background"],
            log=log,
            cwd=home.root,
            env={**for_a_server(), "DALANG_HOME": str(home.root)},
        )
        try:
            _wait_until_up(client, server, log)
        except BaseException:
            server.terminate()  # Ctrl-C or a timeout must not leave a server that nobody knows of
            server.wait()
            raise
    return True


def _wait_until_up(client: Client, server: "Popen[bytes]", log: Path) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while not is_up(client):
        # Exit 0: it found another server starting, which will do as well.
        if server.poll() or time.monotonic() > deadline:
            reason = log.read_text(errors="replace").strip().removeprefix("Error: ")[-2000:]
            raise DalangError(f"The server did not start. {reason or f'See {log.parent}.'}")
        time.sleep(0.025)


def stop_server(client: Client, *, runs: bool) -> None:
    import psutil

    pid = client.get("/status")["pid"]
    if runs:
        client.post("/runs/stop")
    client.post("/shutdown")
    deadline = time.monotonic() + 30
    try:
        # A zombie has ended too; only its parent can collect it.
        while is_local() and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                raise DalangError(f"The server is still stopping. To force it: kill -9 {pid}")
            time.sleep(0.025)
    except psutil.NoSuchProcess:
        pass
