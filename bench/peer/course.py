"""What each contender goes through, alone in the namespace. Lower is better for every figure."""

import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from bench import fake_agent
from bench.measures import timed
from bench.peer.contenders import Contender
from tests.support.waiting import wait_for

AGENTS, TURNS, IDLE_SECONDS = 20, 10, 60
Figures = Iterator[tuple[str, float]]


def _noted(contender: Contender, what: str, text: str, timeout: float = 60) -> float:
    """When the fake agent noted this."""

    def times() -> list[float]:
        lines = contender.log.read_text().splitlines() if contender.log.exists() else []
        return [float(line.split()[0]) for line in lines if line.endswith(f" {what} {text}")]

    return wait_for(times, f"{text} to be {what}", timeout)[0]


def _others() -> list[psutil.Process]:
    return [process for process in psutil.process_iter() if process.pid != os.getpid()]


def _is_agent(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.cmdline()[3:4] == [fake_agent.__file__]
    return False


def _talk(contender: Contender, agents: list[str]) -> Figures:
    messages, statuses = [], []
    for number, agent in enumerate(agents[:TURNS]):
        text, sent = f"turn {number}", time.time()
        contender.send(agent, text)
        received = _noted(contender, "received", text)
        # Until late in the turn: a slow server would still be showing the idleness from before.
        time.sleep(max(0, received + 0.9 - time.time()))
        contender.wait_turn(agent)
        statuses.append(time.time() - _noted(contender, "finished", text))
        messages.append(received - sent)
    yield "Message to an idle agent, ms", statistics.median(messages) * 1000
    yield "End of a turn to the client, ms", statistics.median(statuses) * 1000


def _echo(contender: Contender, agent: str) -> Figures:
    with contender.keyboard(agent) as press:
        samples = [(time.sleep(0.02), timed(press))[1] for _ in range(300)]
    yield "Keystroke echo, ms", statistics.median(samples)


def _idle(server: int) -> Figures:
    def used() -> tuple[float, int]:
        seconds = 0.0
        for process in _others():
            with suppress(psutil.Error):
                seconds += sum(process.cpu_times()[:4])  # with the children that it has reaped
        return seconds, int(Path("/proc/sys/kernel/ns_last_pid").read_text())

    time.sleep(15)  # past the work that follows a turn
    (cpu_before, pid_before), _, (cpu, pid) = used(), time.sleep(IDLE_SECONDS), used()
    yield "CPU in an idle minute, ms", (cpu - cpu_before) * 1000
    yield "Processes and threads started in it", pid - pid_before
    megabytes = {}
    for process in _others():
        with suppress(psutil.Error):
            megabytes[process] = 0 if _is_agent(process) else process.memory_full_info().pss / 1e6
    yield "Memory of the server, MB", megabytes[psutil.Process(server)]
    yield "Memory of all but the agents, MB", sum(megabytes.values())


def _command(contender: Contender) -> Figures:
    def run() -> None:
        subprocess.run(contender.list_command, env=contender.env, check=True, capture_output=True)

    yield "A command that lists the agents, ms", statistics.median(timed(run) for _ in range(7))


def _crash(contender: Contender, agents: list[str]) -> Figures:
    """One agent's turn ends while the server is away."""
    contender.send(agents[0], "before")
    _noted(contender, "received", "before")
    contender.kill()
    _noted(contender, "finished", "before")
    yield "After `kill -9`: until the server answers, ms", timed(contender.start)
    yield "After `kill -9`: agents lost", len(agents) - sum(map(_is_agent, _others()))
    time.sleep(45)
    wrong = sum(not contender.is_idle(agent) for agent in agents)
    yield "After `kill -9`: wrong statuses 45 s later", wrong
    texts = [f"after {number}" for number in range(TURNS)]
    for agent, text in zip(agents, texts, strict=False):
        contender.send(agent, text)
    with suppress(AssertionError):
        wait_for(lambda: contender.log.read_text().count("received after") == TURNS, timeout=75)
    missing = TURNS - contender.log.read_text().count("received after")
    yield f"After `kill -9`: of {TURNS} messages, undelivered 75 s later", missing


def run_course(contender: Contender) -> Figures:
    server, agents = contender.start(), []
    launches = [timed(lambda: agents.append(contender.launch())) for _ in range(AGENTS)]
    yield "Launch to ready, ms", statistics.median(launches)
    yield from _talk(contender, agents)
    yield from _idle(server)
    yield from _command(contender)
    yield from _echo(contender, agents[-1])  # this leaves a draft, so the agent gets no message
    yield from _crash(contender, agents)
    contender.kill()


def clear_namespace() -> None:
    """End what a contender left. As the namespace's first process, this one started all of it."""
    assert os.getpid() == 1
    for process in (left := _others()):
        with suppress(psutil.Error):
            process.kill()
    psutil.wait_procs(left, 10)
