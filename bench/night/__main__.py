"""`python -m bench.night [--cli NAME] [--tasks N] [--only dalang|bare]`: print the table."""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

from bench.night.bare import run_bare
from bench.night.under_dalang import run_night
from tests.support.agent_homes import REAL_CLIS
from tests.support.real_agents import RealAgent
from tests.support.repos import Repo
from tests.support.scripted_model import ScriptedModel
from tests.support.server import Server
from tests.support.untidy_model import UNATTENDED

PLACES = 4


def under_dalang(kind: str, habits: list[str], folder: Path) -> bool:
    began = time.monotonic()
    with ScriptedModel() as model, closing(Server(folder / "server")) as server:
        agent = RealAgent(kind, server.start(), model, folder / "home")
        outcomes = run_night(agent, Repo.create(folder / "repo"), habits, PLACES)
    for each in outcomes:
        if each.interruptions or not each.is_whole:
            print(f"  {each.chore.habit}: whole: {each.is_whole}; {each.interruptions}")
    whole = sum(each.is_whole for each in outcomes)
    interruptions = sum(len(each.interruptions) for each in outcomes)
    print(
        f"{kind} under Dalang: {whole} of {len(habits)} landed whole in "
        f"{time.monotonic() - began:.0f} s; {interruptions / len(habits):.2f} interruptions a task"
    )
    return whole == len(habits) and not interruptions


def bare(kind: str, habits: list[str], folder: Path) -> None:
    folders = [folder / f"bare-{number}" for number in range(len(habits))]
    with ThreadPoolExecutor(PLACES) as people:
        counts = list(people.map(run_bare, [kind] * len(habits), habits, folders))
    for habit, count in zip(habits, counts, strict=True):
        print(f"  {habit}: {count}")
    interruptions = sum(count.permissions + count.prompts for count in counts)
    print(f"{kind}, bare: {interruptions / len(habits):.2f} interruptions a task")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--cli", choices=REAL_CLIS)
    parser.add_argument("--tasks", type=int, default=20)
    parser.add_argument("--only", choices=("dalang", "bare"))
    options = parser.parse_args()
    habits, held = list(islice(cycle(UNATTENDED), options.tasks)), True
    for kind in [options.cli] if options.cli else REAL_CLIS:
        with tempfile.TemporaryDirectory() as temp:
            if options.only != "bare":
                held &= under_dalang(kind, habits, Path(temp).resolve())
            if options.only != "dalang":
                bare(kind, habits, Path(temp).resolve())
    raise SystemExit(0 if held else 1)


if __name__ == "__main__":
    main()
