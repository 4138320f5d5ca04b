"""A server of a given size, with agents taking turns and people watching."""

import itertools
import statistics
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from bench import fake_agent
from bench.measures import timed
from bench.scale.history import Pattern
from bench.scale.probe import longest_stall, socket_to
from tests.support.repos import Repo
from tests.support.server import Server
from tests.support.waiting import wait_for

#: What the everyday pages ask for. Views that only run git, such as a diff, are measured apart.
_PATHS = (
    *("/status", "/projects", "/questions", "/notifications", "/tasks?limit=50"),
    *("/tasks?limit=50&stage=backlog", "/tasks?limit=50&stage=done", "/tasks?limit=50&q={task}"),
    *("/runs?limit=50", "/launches?limit=50", "/landings?limit=50", "/tasks/{task}"),
    *("/tasks/{task}/activity", "/tasks/{task}/snapshots", "/runs/{run}"),
    *("/runs/{run}/messages", "/autopilot", "/autopilot/queue?limit=50", "/usage", "/budgets"),
    *("/lead", "/radar", "/audit-log?limit=50"),
)
_BUSY_SECONDS = _IDLE_SECONDS = 60


@dataclass(frozen=True)
class Size:
    runs: int
    viewers: int
    tasks: int


def populate(server: Server, folder: Path, size: Size) -> list[dict[str, str]]:
    """Four tasks in five have landed, and left ten events each on average. Gives the live ones."""
    server.configure(
        agents={"fake": {"kind": "claude", "command": fake_agent.command("/dev/null")}}
    )
    project = server.start().add_project(Repo.create(folder / "repo"), verify="true")

    def land_one() -> None:
        server.land(task := server.finish_task(project, "echo done > file"))
        wait_for(lambda: server.events(task, "worktree.removed"))

    database = server.home.database
    landed = Pattern(database, land_one)
    waiting = Pattern(database, lambda: server.post("/tasks", project=project, title="Later"))
    server.stop()
    landed.copy(size.tasks * 4 // 5, events_each=13)
    waiting.copy(size.tasks // 5, events_each=1)
    server.start()
    return [
        server.wait_status(server.start_task(project, "", agent="fake"), "idle")
        for _ in range(size.runs)
    ]


@contextmanager
def _turns(server: Server, tasks: list[dict[str, str]]) -> Iterator[None]:
    """Every agent is sent a message, and so takes a turn, once a minute."""
    over = threading.Event()

    def send() -> None:
        for task in itertools.cycle(tasks):
            if over.wait(60 / len(tasks)):
                return
            server.post(f"/runs/{task['run_id']}/messages", text="Go on")

    (sender := threading.Thread(target=send)).start()
    try:
        yield
    finally:
        over.set()
        sender.join()


def _p95(samples: list[float]) -> float:
    return statistics.quantiles(samples, n=20, method="inclusive")[-1]


def _browse(server: Server, tasks: list[dict[str, str]], seconds: float) -> dict[str, list[float]]:
    took, deadline = defaultdict(list), time.monotonic() + seconds
    for task in itertools.cycle(tasks):
        for path in _PATHS:
            address = path.format(task=task["id"], run=task["run_id"])
            took[path].append(timed(lambda address=address: server.call("GET", address)))
            time.sleep(0.03)
        if time.monotonic() > deadline:
            break
    return took


def measure(folder: Path, size: Size) -> dict[str, float]:
    with closing(Server(folder / "server")) as server, ExitStack() as viewers:
        tasks, figures = populate(server, folder, size), {}
        process = psutil.Process(server.process.pid)
        for task in tasks[: size.viewers]:
            for path in ("/events", f"/runs/{task['run_id']}/terminal"):
                viewers.enter_context(socket_to(server.url, server.token, path))
        _browse(server, tasks, 0)  # a route is built on its first call
        with longest_stall(server) as stall, _turns(server, tasks):
            took = _browse(server, tasks, _BUSY_SECONDS)
            figures["API, p95, ms"] = _p95([*itertools.chain(*took.values())])
            figures["Slowest route, median, ms"] = max(map(statistics.median, took.values()))
            figures["Longest stall of the event loop, ms"] = stall.value
        for path, samples in took.items():
            print(f"{statistics.median(samples):8.1f} ms  {path}", file=sys.stderr)
        time.sleep(20)  # past the work that follows a turn
        before = sum(process.cpu_times()[:4])  # with that of the programs which it ran
        time.sleep(_IDLE_SECONDS)
        used = sum(process.cpu_times()[:4]) - before
        figures["Idle, % of a core"] = 100 * used / _IDLE_SECONDS
        figures["Server's resident memory, MB"] = process.memory_info().rss / 1e6
        figures["Events"] = server.get("/status")["last_event_id"]
        figures["Database, MB"] = server.home.database.stat().st_size / 1e6
        viewers.close()
        server.kill()
        figures["Restart, ms"] = timed(server.start)
        return figures
