"""A private network: this process's namespace holds a bridge, and each machine has its own."""

import os
import subprocess
import sys
from pathlib import Path

import httpx2

from tests.support.forking import NETWORK
from tests.support.server import Server
from tests.support.waiting import wait_for

BRIDGE = "10.77.0.1"
_INSIDE = "FLEET_DRILL_NAMESPACE"


def enter_own_namespace() -> None:
    """Run this program again in a namespace that has no way out, so it needs no privilege."""
    if os.environ.get(_INSIDE) != str(os.getpid()):
        again = ["unshare", "--map-root-user", "--net", *sys.orig_argv]
        path = f"{os.environ['PATH']}:/usr/sbin:/sbin"
        os.execvpe("unshare", again, os.environ | {_INSIDE: str(os.getpid()), "PATH": path})
    _ip([], "link add bridge0 type bridge", f"address add {BRIDGE}/24 dev bridge0")
    _ip([], "link set lo up", "link set bridge0 up")


def _ip(prefix: list[str], *commands: str) -> None:
    subprocess.run([*prefix, "ip", "-batch", "-"], input="\n".join(commands).encode(), check=True)


class Machine(Server):
    """It is called through its home's Unix socket, which no partition cuts."""

    def __init__(self, folder: Path, name: str, number: int) -> None:
        super().__init__(folder / name)
        self.name, self.address, self._cable = name, f"10.77.0.{number}", f"cable{number}"
        self._holder = subprocess.Popen(["unshare", "--net", "cat"], stdin=subprocess.PIPE)
        pid, ours = self._holder.pid, Path("/proc/self/ns/net").readlink()
        wait_for(lambda: Path(f"/proc/{pid}/ns/net").readlink() != ours, "its namespace")
        self.forks, self.env[NETWORK] = True, f"/proc/{pid}/ns/net"
        self._inside = ["nsenter", f"--net={self.env[NETWORK]}"]
        _ip([], f"link add {self._cable} master bridge0 up type veth peer name eth0 netns {pid}")
        _ip(self._inside, f"address add {self.address}/24 dev eth0", "link set eth0 up")
        _ip(self._inside, "link set lo up")

    def client(self, token: str | None = None) -> httpx2.Client:
        limits = httpx2.Limits(max_keepalive_connections=0)
        return httpx2.Client(
            base_url=str(self.url),
            headers={"Authorization": f"Bearer {token}"},
            transport=httpx2.HTTPTransport(
                uds=str(self.home.api_socket), verify=False, limits=limits
            ),
            timeout=60,
        )

    def set_cable(self, *, plugged: bool) -> None:
        _ip([], f"link set {self._cable} {'up' if plugged else 'down'}")

    def set_route(self, to: "Machine", *, works: bool) -> None:
        _ip(self._inside, f"route {'del' if works else 'add'} blackhole {to.address}/32")

    def lose_power(self) -> None:
        self.kill()
        self.close()  # its agents and its tmux too

    def remove(self) -> None:
        try:
            self.close()
        finally:
            self._holder.communicate()
