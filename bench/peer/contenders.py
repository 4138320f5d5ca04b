"""The same few operations, on each product's own API."""

import json
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Protocol

import httpx2
from websockets.sync.client import connect

from bench import fake_agent
from bench.terminal import read_until
from tests.support.repos import Repo
from tests.support.server import Server
from tests.support.waiting import wait_for


class Contender(Protocol):
    name: str
    #: Where the fake agents note what they received and finished.
    log: Path
    env: dict[str, str]
    list_command: list[str]

    def start(self) -> int:
        """The server's pid, once it answers."""

    def kill(self) -> None: ...

    def launch(self) -> str:
        """A new agent's id, once the API says that it is idle."""

    def send(self, agent: str, text: str) -> None: ...

    def is_idle(self, agent: str) -> bool: ...

    def wait_turn(self, agent: str) -> None:
        """Returns when a client learns that the agent has worked and is idle again."""

    def keyboard(self, agent: str) -> AbstractContextManager[Callable[[], None]]:
        """Gives a function that types one key and returns on its echo."""


class Dalang:
    name = "Dalang"

    def __init__(self, folder: Path) -> None:
        self.server, self.log = Server(folder / "server"), folder / "log"
        self.repo, self.env = Repo.create(folder / "repo"), self.server.env
        self.list_command = [str(Path(sys.executable).with_name("dalang")), "run", "list", "--json"]
        self.server.configure(
            agents={"fake": {"kind": "claude", "command": fake_agent.command(self.log)}}
        )
        self.project, self.sockets = "", ExitStack()

    def start(self) -> int:
        self.server.start()
        self.project = self.project or self.server.add_project(self.repo)
        self.events = self.sockets.enter_context(self._socket("/api/events"))
        return self.server.process.pid

    def _socket(self, path: str) -> connect:
        headers = {"Authorization": f"Bearer {self.server.token}"}
        address = f"ws{self.server.url[4:]}{path}"
        return connect(address, additional_headers=headers, proxy=None, max_queue=None)

    def kill(self) -> None:
        self.server.kill()
        self.sockets.close()

    def _wait_status(self, agent: str, status: str) -> None:
        while True:
            event = json.loads(self.events.recv(60))
            changed = event["type"] == "run.status_changed" and event["run_id"] == agent
            if changed and event["data"]["status"] == status:
                return

    def launch(self) -> str:
        agent = self.server.start_task(self.project, "", agent="fake")["run_id"]
        self._wait_status(agent, "idle")
        return str(agent)

    def send(self, agent: str, text: str) -> None:
        self.server.post(f"/runs/{agent}/messages", text=text)

    def is_idle(self, agent: str) -> bool:
        return bool(self.server.get(f"/runs/{agent}")["status"] == "idle")

    def wait_turn(self, agent: str) -> None:
        self._wait_status(agent, "idle")

    @contextmanager
    def keyboard(self, agent: str) -> Iterator[Callable[[], None]]:
        with self._socket(f"/api/runs/{agent}/terminal") as viewer:
            read_until(viewer, "❯".encode())
            yield lambda: (viewer.send(b"z"), read_until(viewer, b"z"))


class Peer:
    name = "CAO"
    _ADDRESS = "127.0.0.1:9889"

    def __init__(self, folder: Path, venv: Path) -> None:
        self.folder, self.log, self.programs = folder, folder / "log", venv / "bin"
        self.list_command = [str(self.programs / "cao"), "session", "list", "--json"]
        folder.mkdir()
        (program := folder / "mock_cli").write_text(
            f"#!/bin/sh\nexec {shlex.join(fake_agent.command(self.log))}\n"
        )
        program.chmod(0o755)
        path = f"{folder}:{self.programs}:{os.environ['PATH']}"
        (folder / ".bash_profile").write_text(f"export PATH={shlex.quote(path)}\n")
        self.env = {
            "HOME": str(folder),
            "TMUX_TMPDIR": str(folder),
            "PATH": path,
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
        }
        self.http = httpx2.Client(base_url=f"http://{self._ADDRESS}", timeout=90, trust_env=False)
        self.agents: list[str] = []

    def start(self) -> int:
        host, port = self._ADDRESS.split(":")
        with (self.folder / "server.out").open("ab") as output:
            self.process = subprocess.Popen(
                [self.programs / "cao-server", "--host", host, "--port", port],
                env=self.env,
                cwd=self.folder,
                stdout=output,
                stderr=output,
            )

        def answers() -> bool:
            with suppress(httpx2.TransportError):
                return self.http.get("/health").is_success
            return False

        wait_for(answers, "the peer's server", 90)
        return self.process.pid

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def launch(self) -> str:
        query = {"provider": "mock_cli", "agent_profile": "developer"}
        query |= {"session_name": f"s{len(self.agents)}", "working_directory": str(self.folder)}
        self.agents.append(
            self.http.post("/sessions", params=query).raise_for_status().json()["id"]
        )
        return self.agents[-1]

    def send(self, agent: str, text: str) -> None:
        query = {"sender_id": self.agents[-1], "message": text}
        self.http.post(f"/terminals/{agent}/inbox/messages", params=query).raise_for_status()

    def is_idle(self, agent: str) -> bool:
        return self.http.get(f"/terminals/{agent}").json()["status"] in ("idle", "completed")

    def wait_turn(self, agent: str) -> None:
        """Its event streams do not carry a turn's end, so this asks far more often than a page."""
        deadline = time.monotonic() + 60
        while not self.is_idle(agent):
            assert time.monotonic() < deadline, "the peer never showed the turn's end"
            time.sleep(0.01)

    @contextmanager
    def keyboard(self, agent: str) -> Iterator[Callable[[], None]]:
        key = json.dumps({"type": "input", "data": "z"})
        with connect(f"ws://{self._ADDRESS}/terminals/{agent}/ws", proxy=None) as viewer:
            read_until(viewer, "❯".encode())
            yield lambda: (viewer.send(key), read_until(viewer, b"z"))
