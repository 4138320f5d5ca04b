"""The real Hermes Agent and websockify, as `scripts/test` installs them, and a small VNC screen."""

import json
import socketserver
import struct
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.support.gateway import HERMES_KEY
from tests.support.programs import free_port, started
from tests.support.waiting import wait_for

KIT = Path(__file__).parents[2] / "src" / "dalang" / "assistant" / "kit"
VENV = Path(__file__).parents[2] / ".tools" / "hermes"


@contextmanager
def _running(command, home, port, **env):
    """Yields a function that waits until it listens, so that other things can start meanwhile."""
    wait_for((VENV / "installed").exists, "scripts/test to install Hermes", 120)
    command, path = [VENV / "bin" / command[0], *command[1:]], f"{VENV / 'bin'}:/usr/bin:/bin"
    with started(command, home, psutil.Process.kill, PATH=path, **env) as program:
        yield lambda: program.address(port)


def hermes(home, model):
    config = {
        "model": {
            "provider": "custom",
            "default": "scripted",
            "base_url": f"{model.url}/v1",
            "api_key": "dummy",
            "context_length": 128_000,
        },
        "security": {"tirith_enabled": False, "allow_lazy_installs": False},
    }
    (home / ".hermes").mkdir(parents=True, exist_ok=True)
    (home / ".hermes" / "config.yaml").write_text(json.dumps(config))
    return _running(
        ["hermes", "gateway", "run"],
        home,
        port := free_port(),
        API_SERVER_ENABLED="true",
        API_SERVER_KEY=HERMES_KEY,
        API_SERVER_HOST="127.0.0.1",
        API_SERVER_PORT=str(port),
        # Whatever it would look up outside goes to the scripted model, which refuses it.
        HTTPS_PROXY=model.url,
        NO_PROXY="127.0.0.1",
    )


def websockify(home, secret):
    (home / "vnc.secret").write_text(secret)
    options = [
        "--token-plugin",
        "dalang_screen.ExpiringToken",
        "--token-source",
        str(home / "vnc.secret"),
    ]
    port = free_port()
    return _running(
        ["websockify", *options, f"127.0.0.1:{port}"],
        home,
        port,
        PYTHONPATH=str(KIT),
        PYTHONDONTWRITEBYTECODE="1",
    )


class _Screen(socketserver.StreamRequestHandler):
    """RFB 3.3 with no password. It paints one blue frame, and notes the keys that are pressed."""

    def handle(self):
        read, write, size = self.rfile.read, self.wfile.write, struct.pack(">HH", 320, 240)
        with suppress(ConnectionError):
            write(b"RFB 003.003\n")
            read(12)
            write(struct.pack(">I", 1))
            read(1)
            write(size + struct.pack(">4B3H3B3xI", 32, 24, 0, 1, 255, 255, 255, 0, 8, 16, 0))
            frame = struct.pack(">BxH4x4sI", 0, 1, size, 0) + b"\x28\x5c\x87\0" * 320 * 240
            while kind := read(1):
                message = read({0: 19, 2: 3, 3: 9, 4: 7, 5: 5}[kind[0]])
                if kind == b"\2":
                    read(4 * int.from_bytes(message[1:]))
                elif kind == b"\3":
                    write(frame)
                    frame = b""
                elif kind == b"\4" and message[0]:
                    self.server.keys.append(int.from_bytes(message[3:]))


class _Screens(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True


@contextmanager
def vnc_screen():
    """Every token names port 5901, so only one test can have it."""
    with _Screens(("127.0.0.1", 5901), _Screen) as server:
        server.keys = []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
