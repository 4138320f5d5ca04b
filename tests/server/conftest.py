import os
import socket

import pytest


@pytest.fixture
def sealed_off(new_server, monkeypatch):
    """A home whose app, inside this process, finds no agent CLI, none of your files and no host."""

    def only_loopback(host, *rest, look_up=socket.getaddrinfo, **options):
        assert host == "127.0.0.1", f"It tried to reach {host}."
        return look_up(host, *rest, **options)

    absent = {name: {"kind": name, "command": ["no-such-program"]} for name in ("claude", "codex")}
    new_server.configure(agents=absent, jobseeker={"enabled": True})
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in new_server.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("TEST_SERVER_FOLDER")
    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    return new_server.home
