import os
import socket

import pytest


@pytest.fixture
def reachable(server):
    """The addresses that a test with `sealed_off` may connect to."""
    return [("127.0.0.1", server.port)]


@pytest.fixture
def sealed_off(new_server, reachable, monkeypatch):
    """A home whose app, inside this process, finds no agent CLI, none of your files and no host."""
    look_up, connect = socket.getaddrinfo, socket.socket.connect

    def look_up_if_reachable(host, port, *rest, **options):
        assert (host, port) in reachable, f"It tried to look up {host}."
        return look_up(host, port, *rest, **options)

    def connect_if_reachable(own, address):
        assert address in reachable, f"It tried to connect to {address}."
        return connect(own, address)

    absent = {name: {"kind": name, "command": ["no-such-program"]} for name in ("claude", "codex")}
    new_server.configure(agents=absent, jobseeker={"enabled": True})
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in new_server.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("XDG_TEST_SERVER_FOLDER")
    monkeypatch.setattr(socket, "getaddrinfo", look_up_if_reachable)
    monkeypatch.setattr(socket.socket, "connect", connect_if_reachable)
    return new_server.home
