"""A team board with 10,000 cards."""

import random
import sqlite3
import statistics
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from bench.backlog import p95
from bench.measures import Row
from dalang.core.tables import new_id
from dalang.people.team.models import Column
from tests.support.browser import Tab, chromium
from tests.support.repos import Repo
from tests.support.server import Server

CARDS = 10_000
_FEW = 40
_ROUNDS = 9
# From the click on the sidebar's link to the frame after the one that has cards in every column.
_OPEN = """async () => {
  const began = performance.now();
  document.querySelector("a[href='/team']").click();
  while (document.querySelectorAll(".team-columns section:has(.team-card)").length < 4)
    await new Promise(requestAnimationFrame);
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now() - began;
}"""


def _fill(database: Path) -> None:
    """Copies of the cards that are there, each with 40 words; every tenth has a task."""
    chance = random.Random(1)
    words = ["".join(chance.choices("aeioubdgklmnprst", k=7)) for _ in range(2000)]
    with closing(sqlite3.connect(database)) as db, db:
        db.row_factory = sqlite3.Row
        card = dict(db.execute("SELECT * FROM cards WHERE task_id IS NOT NULL").fetchone())
        task = dict(db.execute("SELECT * FROM tasks").fetchone())
        for number in range(CARDS - _FEW):
            text, task_id = chance.choices(words, k=40), None if number % 10 else new_id()
            if task_id:
                row = [*(task | {"id": task_id}).values()]
                db.execute(f"INSERT INTO tasks VALUES ({', '.join('?' * len(row))})", row)
            own = {"id": new_id(), "title": " ".join(text[:6]), "body": " ".join(text[6:])}
            own |= {"searchable": " ".join(text), "task_id": task_id, "position": number}
            row = [*(card | own | {"column": chance.choice(list(Column)).value}).values()]
            db.execute(f"INSERT INTO cards VALUES ({', '.join('?' * len(row))})", row)


def _first_screen(tab: Tab) -> float:
    """The page's code is loaded, and no card is: the click comes with no hover to prefetch them."""
    samples = []
    for _ in range(_ROUNDS + 1):
        tab.go("/team?q=nothing-has-this")
        tab.sees("Backlog")
        tab.follow("Triage")
        tab.sees("Nothing waits")
        tab.page.evaluate("localStorage.clear()")  # or the board would keep its filter
        samples.append(tab.page.evaluate(_OPEN))
    return statistics.median(samples[1:])


def board(server: Server, folder: Path) -> Iterator[Row]:
    project = server.add_project(Repo.create(folder / "board"))
    server.post("/members", email="member@example.com")
    fields = {"project": project, "assignee": "member@example.com", "due_date": "2027-01-31"}
    for column in list(Column) * (_FEW // len(Column)):
        card = server.post("/cards", title="One of the first cards", column=column, **fields)
    server.post(f"/cards/{card['id']}/task")
    requests = {
        "The board's request": lambda: server.get("/board"),
        "A search of the board": lambda: server.get("/board", q="ab"),
        "A move": lambda: server.post(f"/cards/{card['id']}/move", column="doing"),
    }
    with chromium() as browser:
        tab = Tab(browser, server, "desktop").sign_in()

        def measure() -> dict[str, float]:
            found = {"From a click to the first screen of cards": _first_screen(tab)}
            tab.go("/triage")
            return found | {f"{name}, p95": p95(request) for name, request in requests.items()}

        few = measure()
        _fill(server.home.database)
        assert sum(column["total"] for column in server.get("/board")) == CARDS
        for name, took in measure().items():
            yield Row(name, took, f"the same with {_FEW} cards", few[name], "100 ms", took < 100)


MEASURES = (board,)
