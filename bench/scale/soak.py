"""Whole lives of tasks, one after another, while the server's holdings are counted."""

import json
import signal
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import psutil

from bench.drill.drill import configure_stand_ins
from bench.scale.probe import socket_to
from tests.support.repos import Repo
from tests.support.server import Server
from tests.support.talk import Talk
from tests.support.waiting import wait_for

_SAMPLES = 6
_INSIDE = Path(__file__).parent / "inside"


def _one_life(server: Server, project: str) -> None:
    """Watched, asked, answered, sent a message, landed, and its run deleted."""
    talk = Talk(server, task := server.start_task(project, "", agent="hooked"))
    question = talk.question()
    with (
        socket_to(server.url, server.token, "/events"),
        socket_to(server.url, server.token, f"{talk.path}/terminal") as terminal,
    ):
        terminal.recv(30)
        talk.answer(question, "Any")
        talk.wait_status("idle")
        talk.send("A note")
        server.wait_done(task)
    server.get(f"/tasks/{task['id']}/diff")
    assert server.land(task)["state"] == "landed"
    wait_for(lambda: server.events(task, "worktree.removed"))
    server.call("DELETE", talk.path)


def _memory_inside(server: Server) -> dict[str, float]:
    (report := Path(server.env["SOAK_REPORT"])).write_text("")
    server.process.send_signal(signal.SIGUSR1)
    return dict(json.loads(wait_for(report.read_text)))


def _holdings(server: Server) -> dict[str, float]:
    time.sleep(5)  # clean-up follows a moment behind
    process, home = psutil.Process(server.process.pid), server.home
    files = [file for file in home.root.rglob("*") if file.is_file()]
    # Records are meant to grow, until retention ends them.
    loose = [f for f in files if not f.name.startswith("dalang.db") and home.logs not in f.parents]
    return {
        "Resident MB": process.memory_info().rss / 1e6,
        "Of that, mapped files": process.memory_info().shared / 1e6,
        **_memory_inside(server),
        "Descriptors": process.num_fds(),
        "Threads": process.num_threads(),
        "Processes": len(server.processes()),
        "Files, without records": len(loose),
        "Their kB": sum(file.stat().st_size for file in loose) / 1e3,
        "Database kB": home.database.stat().st_size / 1e3,
    }


def soak(folder: Path, minutes: float) -> Iterator[dict[str, float]]:
    env = {"PYTHONPATH": str(_INSIDE), "SOAK_REPORT": str(folder / "report.json")}
    with closing(Server(folder / "server", env)) as server:
        configure_stand_ins(server, folder / "ledger")
        project = server.start().add_project(Repo.create(folder / "repo"), verify="true")
        began, lives = time.monotonic(), 0
        for sample in range(1, _SAMPLES + 1):
            while time.monotonic() < began + 60 * minutes * sample / _SAMPLES:
                _one_life(server, project)
                lives += 1
                time.sleep(3)
            yield {"Minute": minutes * sample / _SAMPLES, "Tasks": lives, **_holdings(server)}
