"""What ownership adds to an edit, how soon mail arrives, and what a parked crew holds."""

import random
import statistics
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import psutil

from bench.measures import Row, timed
from dalang.agents.signals import Report, ToolStarted
from dalang.crew.ownership.globs import FILE
from dalang.crew.ownership.guard import make_guard
from dalang.crew.yaml_files import write_yaml
from dalang.runs.runs.service import get_run
from tests.support.agent_homes import REAL_CLIS
from tests.support.crews import Crew
from tests.support.in_process import read_beside
from tests.support.real_agents import RealAgent
from tests.support.repos import Repo
from tests.support.scripted_model import ScriptedModel
from tests.support.server import Server
from tests.support.talk import Talk

GLOBS, PARKED = 1000, 100


def _guard_p95(server: Server, repo: Repo) -> float:
    run_id = Crew(server, server.add_project(repo)).spawn("s0-").folder.name
    guard = read_beside(server.home, lambda uow: make_guard(uow, get_run(uow, run_id)))
    chance, samples = random.Random(1), []
    for _ in range(2000):
        path = f"src/part{chance.randrange(2 * GLOBS)}/lib/deep/file.kind{chance.randrange(GLOBS)}"
        call = ToolStarted("Edit", path, known_as="Edit", subject=path)
        samples.append(timed(lambda call=call: guard(call, Report(None))))
    return statistics.quantiles(samples, n=20)[-1]


def ownership(server: Server, folder: Path) -> Iterator[Row]:
    """Half of the globs name a folder. The others match at any depth, so no index spares them."""
    globs = [f"src/part{n}/**" if n % 2 else f"**/lib/**/*.kind{n}" for n in range(GLOBS)]
    owners = {f"s{n}-": globs[n::20] for n in range(20)}
    took = _guard_p95(server, Repo.create(folder / "owned", {FILE: write_yaml({"owners": owners})}))
    bare = _guard_p95(server, Repo.create(folder / "open"))
    yield Row("An edit's check with 1,000 globs, p95", took, "with none", bare, "5 ms", took < 5)


def mail(server: Server, folder: Path) -> Iterator[Row]:
    """From storing it to the real CLI's acknowledgement, by the server's own clock."""
    crew = Crew(server, server.add_project(Repo.create(folder / "mail")))

    def span(start: str, end: str) -> float:
        return (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds() * 1000

    for kind in REAL_CLIS:
        with ScriptedModel() as model:
            RealAgent(kind, server, model, folder / kind)
            talk, mails, messages = Talk(server, crew.post("/specialists", prefix=kind)), [], []
            for number in range(15):
                talk.wait_status("idle")
                sent = crew.post("/mail", to=kind, subject=f"Number {number}")
                got = crew.wait_mail(id=sent["id"], state="delivered")
                mails.append(span(got["created_at"], got["received_at"]))
                talk.wait_status("idle")
                got = talk.wait_message(talk.send(f"Number {number}"), "delivered")
                messages.append(span(got["created_at"], got["state_since"]))
            server.post("/runs/stop")
        took, bare = statistics.median(mails), statistics.median(messages)
        yield Row(f"Mail to an idle {kind}", took, "a plain message", bare, "300 ms", took < 300)


def parked(server: Server, folder: Path) -> Iterator[Row]:
    crew = Crew(server, server.add_project(Repo.create(folder / "parked")))

    def processes() -> int:
        """All below the tmux server, and any agent that has strayed from there."""
        tmux = server.tmux("display-message", "-p", "#{pid}").strip()
        below = psutil.Process(int(tmux)).children(recursive=True) if tmux else []
        return len({*below, *server.processes(with_variable="DALANG_SPECIALIST")})

    prefixes = [crew.spawn(f"s{number}-").prefix for number in range(PARKED)]
    live = processes()
    for prefix in prefixes:
        crew.post(f"/specialists/{prefix}/dehydrate")
    for prefix in prefixes:
        crew.wait(prefix, state="dehydrated")
    left = processes()
    yield Row("100 parked specialists", left, "while live", live, "0", left == 0, "processes")


MEASURES = (ownership, mail, parked)
