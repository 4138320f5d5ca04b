"""A real sshd in a throwaway root, with no privilege and no network but its own loopback.

Of this machine it sees only programs, read-only. Its /etc, /var, /run, /home and the kernel's
settings are plain folders of the test, so no hardening can reach the machine that runs it.
"""

import os
import re
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import asyncssh
import psutil

from tests.support.waiting import wait_for

PACKAGE = Path(__file__).parents[2] / ".tools" / "sshd"
USER, PASSWORD = "ops", "open sesame"
_HASH = "$5$test$Boz.quMKIKzS.UJFIgQ3KHTiNNKuZMECQKH61uLGij4"
#: Someone's key beside Dalang's.
OTHER_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIHN0YW5kcyBmb3IgYSBwZXJzb24ncyBvd24ga2V5 person\n"
CONFIG = """\
HostKey /etc/ssh/host_key
ListenAddress 127.0.0.1:2222
PidFile /run/sshd.pid
StrictModes no
SetEnv PATH=/opt/bin:/usr/bin:/bin
PermitRootLogin yes
X11Forwarding yes
"""
# It runs inside, and hands out connections to sshd: a socket stays in the network that made it.
_DOORMAN = """
import socket, subprocess, sys
subprocess.Popen(["/opt/bin/sshd", "-D", "-e"], stdin=subprocess.DEVNULL)
line = socket.socket(fileno=0)
while line.recv(1):
    try:
        with socket.create_connection(("127.0.0.1", 2222)) as inner:
            socket.send_fds(line, [b"y"], [inner.fileno()])
    except OSError:
        line.send(b"n")
"""


class SshHost:
    def __init__(self, folder: Path) -> None:
        assert (PACKAGE / "usr/sbin/sshd").exists(), "No sshd in .tools/: run scripts/test once."
        self.root = folder
        self.config = folder / "etc/ssh/sshd_config"
        self.authorized_keys = folder / "home" / USER / ".ssh/authorized_keys"
        #: Asked about each new connection, which is dropped if it says so.
        self.shuts_out = lambda: False
        self._open: list[socket.socket] = []
        self._furnish()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._line, inner = socket.socketpair()
        with inner, (folder / "sshd.log").open("wb") as log:
            self._process = subprocess.Popen(self._command(), stdin=inner, stderr=log, env={})
        threading.Thread(target=self._accept, daemon=True).start()
        wait_for((folder / "run/sshd.pid").exists, (folder / "sshd.log").read_text)

    def _furnish(self) -> None:
        # Since OpenSSH 9.8 sshd is several programs.
        helpers = "".join(
            f" -o Sshd{part.title()}Path=/opt/sshd/usr/lib/openssh/sshd-{part}"
            for part in ("session", "auth")
            if (PACKAGE / f"usr/lib/openssh/sshd-{part}").exists()
        )
        libraries = ":".join(f"/opt/sshd/usr/lib/{f.name}" for f in (PACKAGE / "usr/lib").iterdir())
        files = {
            "etc/ssh/sshd_config": CONFIG,
            "etc/passwd": f"{USER}:x:1000:1000::/home/{USER}:/bin/sh\n",
            "etc/shadow": f"{USER}:{_HASH}:20000:0:99999:7:::\n",
            "etc/group": f"{USER}:x:1000:\n",
            "etc/os-release": 'PRETTY_NAME="Throwaway <b>Linux</b>"\n',
            "opt/sshd": f"#!/bin/sh\nLD_LIBRARY_PATH={libraries} "
            f'exec /opt/sshd/usr/sbin/sshd{helpers} "$@"\n',
            # The user owns this root, so sudo has nothing to add. There is no init and no apt.
            "opt/sudo": '#!/bin/sh\nshift\nexec "$@"\n',
            **dict.fromkeys(("opt/systemctl", "opt/apt-get", "opt/df"), "#!/bin/sh\nexit 1\n"),
            "kernel/tcp_syncookies": "0\n",
            "kernel/conf/all/accept_redirects": "1\n",
            "kernel/conf/all/accept_source_route": "0\n",
        }
        for name, text in files.items():
            (file := self.root / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
            file.chmod(0o755 if name.startswith("opt/") else 0o640)
        for name in ("var", "run", f"home/{USER}/.ssh"):
            (self.root / name).mkdir(parents=True)
        self.fill_disk(40)
        self._make_key("ssh-ed25519")

    def fill_disk(self, percent: int) -> None:
        """The real `df` would tell of the machine that runs the tests."""
        (self.root / "opt/df").write_text(f"#!/bin/sh\necho /dev/vda1 9 9 9 {percent}% /\n")

    def _make_key(self, kind: str) -> None:
        key = asyncssh.generate_private_key(kind)
        (file := self.root / "etc/ssh/host_key").touch(mode=0o600)
        key.write_private_key(file)
        self.fingerprint = key.get_fingerprint()

    def _command(self) -> list[str]:
        python = os.path.realpath(sys.executable)
        words = [shutil.which("bwrap"), "--unshare-all", "--unshare-user", "--die-with-parent"]
        words += ["--uid", "1000", "--gid", "1000", "--cap-drop", "ALL", "--hostname", "throwaway"]
        words += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
        words += ["--ro-bind", "/proc/sys", "/proc/sys"]
        words += ["--bind", self.root / "kernel", "/proc/sys/net/ipv4"]
        for name in ("etc", "var", "run", "home"):
            words += ["--bind", self.root / name, f"/{name}"]
        for path in ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", sys.base_prefix):
            words += ["--ro-bind-try", path, path]
        words += ["--ro-bind", PACKAGE, "/opt/sshd", "--ro-bind", self.root / "opt", "/opt/bin"]
        return [*map(str, words), python, "-I", "-S", "-c", _DOORMAN]

    def _accept(self) -> None:
        with suppress(OSError):
            while outer := self._listener.accept()[0]:
                descriptors = []
                if not self.shuts_out():
                    self._line.send(b"?")
                    descriptors = socket.recv_fds(self._line, 1, 1)[1]
                if not descriptors:
                    outer.close()
                    continue
                inner = socket.socket(fileno=descriptors[0])
                self._open += [outer, inner]
                for ends in ((outer, inner), (inner, outer)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=_carry, args=ends, daemon=True).start()

    def cut_connections(self) -> None:
        while self._open:
            with suppress(OSError), self._open.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    def reload(self) -> None:
        def loads() -> int:
            return len(re.findall("Server listening", (self.root / "sshd.log").read_text()))

        family, before = psutil.Process(self._process.pid).children(recursive=True), loads()
        next(each for each in family if each.name() == "sshd").send_signal(1)
        wait_for(lambda: loads() > before, "sshd to load its configuration")

    def change_key(self, kind: str = "ssh-ed25519") -> None:
        self._make_key(kind)
        self.reload()

    def register(self, server, name: str = "web") -> str:
        """Add it to a server, trusted and let in. Returns its path in the API."""
        host = server.post("/hosts", name=name, address="127.0.0.1", port=self.port, user=USER)
        path = f"/hosts/{host['id']}"
        self.authorized_keys.write_text(f"{OTHER_KEY}{server.get(f'{path}/key')['public_key']}\n")
        assert server.post(f"{path}/trust", fingerprint=self.fingerprint)["system"]
        wait_for(lambda: server.get(f"{path}/audits"), "its first audit")
        return path

    def close(self) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut_connections()
        self._line.close()  # the doorman ends, and the kernel ends the rest with it
        self._process.wait(20)


def _carry(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)
