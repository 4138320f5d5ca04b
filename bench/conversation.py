"""Searching and reading among a million items of conversations."""

import asyncio
import itertools
import random
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from bench.backlog import p95, vocabulary
from bench.measures import Row
from dalang.agents.conversation import Entry, ItemKind
from dalang.runs.conversation.store import store
from dalang.runs.runs.api import get_run
from tests.support.in_process import app_at
from tests.support.repos import Repo
from tests.support.server import Server

RUNS, ITEMS_OF_EACH = 200, 5000
_WORDS_OF_AN_ITEM, _PAGE = 20, 50


def _fill(server: Server, runs: list[str], words: list[str]) -> None:
    """By Zipf's law, and through the store itself. Each item also has a word of its own."""
    chance = random.Random(1)
    weights = list(itertools.accumulate(1 / (rank + 10) for rank in range(len(words))))

    def entry() -> Entry:
        own = f"{chance.getrandbits(48):x}"
        text = " ".join([*chance.choices(words, cum_weights=weights, k=_WORDS_OF_AN_ITEM), own])
        return Entry(own, ItemKind.AGENT, text=text)

    with closing(app_at(server.home).db) as db, asyncio.Runner() as runner:
        for run in runs:
            said = [entry() for _ in range(ITEMS_OF_EACH)]
            runner.run(db.write(lambda uow, r=run, s=said: store(uow, get_run(uow, r), s)))


def conversations(server: Server, folder: Path) -> Iterator[Row]:
    project, words = server.add_project(Repo.create(folder / "talk")), vocabulary()
    runs = [server.finish_task(project, "true")["run_id"] for _ in range(RUNS)]
    plain = p95(lambda: server.get("/tasks", limit=_PAGE))
    server.stop()
    _fill(server, runs, words)
    server.start()

    def row(name: str, took: float) -> Row:
        return Row(f"{name}, p95", took, "a page of those tasks", plain, "100 ms", took < 100)

    def search(typed: str) -> None:
        assert server.get("/tasks", q=typed, limit=_PAGE)

    some = iter(random.Random(2).sample(words[:2000], 100))
    yield row("A search of 1,000,000 items", p95(lambda: search(next(some))))
    yield row("A search for the three commonest words", p95(lambda: search(" ".join(words[:3]))))
    yield row("The latest 200 items", p95(lambda: server.get(f"/runs/{runs[0]}/conversation")))


MEASURES = (conversations,)
