"""The sandbox that a run's commands share, driven as a CLI drives it."""

import marshal
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from dalang.system import sandbox_view
from dalang.system.sandbox import Network
from dalang.system.sandbox_view import Access, View
from dalang.system.standalone import confine
from tests.support.waiting import wait_for

CONFINE = [sys.executable, "-I", "-S", confine.__file__]


class Shared:
    def __init__(self, folder):
        self.folder, self.work, self.user = folder, folder / "work", folder / "user"
        self.work.mkdir()
        self.user.mkdir()
        self.plan()

    def plan(self, hosts=(), **env):
        access = {Path("/"): Access.READ, self.work: Access.WRITE, self.user / "key": Access.NONE}
        network, plan = Network(hosts=hosts, ask=["true"]), self.folder / "plan.json"
        plan.write_text(sandbox_view.plan(View(access), network, [*CONFINE, "serve"]))
        starter = [sys.executable, "-m", sandbox_view.__name__, str(plan)]
        env = {"PATH": os.environ["PATH"], "SHARED_SANDBOX": str(self.folder), **env}
        told = {
            "starter": starter,
            "env": env,
            "home": str(self.user),
            "added": {},
            "withheld": ["A_KEY"],
        }
        (self.folder / "plan.client").write_bytes(marshal.dumps(told))

    def start(self, script, **env):
        argv = [*CONFINE, "run", self.folder / "plan", self.work, "sh", "-c", script]
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(argv, env={"PATH": os.environ["PATH"], **env}, text=True, **streams)

    def run(self, script, given="", **env):
        command = self.start(script, **env)
        return (*command.communicate(given, timeout=45), command.returncode)

    def processes(self):
        everything = psutil.process_iter(["environ"])
        mark = ("SHARED_SANDBOX", str(self.folder))
        return [each for each in everything if mark in (each.info["environ"] or {}).items()]

    def kill(self):
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        wait_for(lambda: not self.processes())


@pytest.fixture
def shared(tmp_path):
    yield (shared := Shared(tmp_path))
    shared.kill()


def test_a_command_has_its_streams_variables_and_status(shared):
    result = shared.run("cat; echo $A_KEY$OTHER >&2; exit 3", "in", A_KEY="key", OTHER="other")

    assert result == ("in", "other\n", 3)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_ending_the_stand_in_ends_the_command(shared, number):
    with shared.start("sleep 600 & echo up; wait") as command:
        assert command.stdout.readline() == "up\n"
        command.send_signal(number)

        assert command.communicate(timeout=45) == ("", "")  # nothing holds its streams any more


def test_a_key_stays_hidden_when_it_is_made_or_replaced_later(shared):
    (shared.user / "settings").write_text("plain")
    shared.run("sleep 600 >/dev/null 2>&1 &")
    (shared.folder / "new").write_text("secret")
    (shared.folder / "new").rename(shared.user / "key")

    assert shared.run(f"cat {shared.user}/*")[0] == "plain"


def test_what_was_installed_outside_is_there_for_the_next_command(shared):
    shared.run("true")
    (shared.user / "tool").write_text("new")

    assert shared.run(f"cat {shared.user}/tool")[0] == "new"


def test_the_next_command_finds_a_sandbox_whatever_became_of_the_last(shared):
    assert shared.run("kill -9 -1; kill -9 1; echo alive")[0] == "alive\n"
    shared.kill()

    assert shared.run("echo again")[0] == "again\n"


def test_nothing_runs_where_the_sandbox_does_not_start(shared):
    shared.plan(PATH=str(shared.user))

    _, complaint, status = shared.run("touch ran")

    assert (status, list(shared.work.iterdir())) == (126, [])
    assert "nothing was run" in complaint


def test_an_allowed_host_is_reached_through_the_users_proxy(shared):
    heard = []

    def serve(proxy):
        with proxy.accept()[0] as client:
            heard.append(client.recv(1000))
            client.sendall(b"HTTP/1.1 200 Connected\r\n\r\n")
            client.recv(1000)
            client.sendall(b"HTTP/1.0 200 OK\r\n\r\npackage")

    with socket.create_server(("127.0.0.1", 0)) as proxy:
        threading.Thread(target=serve, args=[proxy], daemon=True).start()
        shared.plan(["registry.test"], HTTPS_PROXY=f"http://a:b@127.0.0.1:{proxy.getsockname()[1]}")

        assert shared.run("curl -s http://registry.test/")[0] == "package"

    assert heard[0].startswith(b"CONNECT registry.test:80 ")
    assert b"Basic YTpi" in heard[0]
