"""A long search in rounds, side by side, and the reduction of what it finds."""

import json
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import closing, contextmanager
from multiprocessing import get_context
from pathlib import Path

from bench.histories.history import Step
from bench.histories.machine import Failure, Findings, replay, search
from bench.histories.stage import Stage

#: How many histories share a server.
_ROUND = 100


@contextmanager
def new_stage(keep: Path | None = None) -> Iterator[Stage]:
    with tempfile.TemporaryDirectory(prefix="histories-") as folder:
        stage = Stage((keep or Path(folder)).resolve(), keep=keep is not None)
        with closing(stage.server):
            yield stage


def _round(seeds: range, longer: int) -> Findings:
    findings = Findings()
    try:
        with new_stage() as stage:
            for seed in seeds:
                known = len(findings.failures)
                search(stage, [seed], findings, longer)
                for failure in findings.failures[known:]:
                    show(failure)
    except AssertionError as error:  # such as an exception in the server's log
        findings.failures.append(
            Failure("the server", f"With seeds {seeds[0]} to {seeds[-1]}: {error}", [])
        )
        show(findings.failures[-1])
    return findings


def show(failure: Failure) -> None:
    print(f"\n{failure.message[-3000:]}")
    if failure.steps:
        print(f"  python -m bench.histories --replay '{json.dumps(failure.steps)}'", flush=True)


def search_in_rounds(count: int, seed: int, workers: int, longer: int) -> bool:
    began, tally, kinds, histories = time.monotonic(), Counter[str](), Counter[str](), []
    size = min(_ROUND, -(-count // workers))
    seeds = range(seed, seed + count)
    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        rounds = [
            pool.submit(_round, seeds[at : at + size], longer) for at in range(0, count, size)
        ]
        for findings in (each.result() for each in as_completed(rounds)):
            tally += findings.tally
            histories += findings.histories
            for failure in findings.failures:
                kinds[failure.kind] += 1
            print(f"{len(histories)} histories, {kinds.total()} failed", file=sys.stderr)
    figures = {
        **dict(sorted(tally.items())),
        "histories": len(histories),
        "distinct histories": len(set(histories)),
        "seconds": round(time.monotonic() - began),
        "failed": kinds.total(),
        **kinds,
    }
    print("", *(f"{figure:6}  {name}" for name, figure in figures.items()), sep="\n")
    return bool(kinds)


def _simpler(steps: list[Step]) -> Iterator[list[Step]]:
    """Each history with one step, or one act of a turn, less."""
    for at, step in reversed(list(enumerate(steps))[1:]):
        yield [*steps[:at], *steps[at + 1 :]]
        acts = step[-1] if isinstance(step[-1], list) else []
        for n in range(len(acts)):
            yield [*steps[:at], [*step[:-1], acts[:n] + acts[n + 1 :]], *steps[at + 1 :]]


def reduced(stage: Stage, failure: Failure) -> Failure:
    for steps in _simpler(failure.steps):
        if (found := replay(stage, steps)) and found.kind == failure.kind:
            return reduced(stage, found)
    return failure
