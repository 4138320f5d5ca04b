"""How many verify runs twenty waiting tasks cost."""

import asyncio
from collections.abc import Iterator
from pathlib import Path

from bench.measures import Row
from dalang.core.home import Home
from tests.support.done_tasks import add_project, done_task, land_all
from tests.support.in_process import app_at
from tests.support.repos import Repo
from tests.support.server import Server

_TASKS = 20


async def _verify_runs(folder: Path, red: int | None, config: str = "") -> int:
    repo, home = Repo.create(folder / "repo"), Home(folder / "home")
    home.root.mkdir()
    home.config.write_text(config)
    async with app_at(home).running() as app:
        verify = f"echo >> {folder}/runs; test ! -e file{red}"
        project = await add_project(app, repo, verify=verify)
        tasks = [await done_task(app, project, repo, {f"file{n}": ""}) for n in range(_TASKS)]
        landings = await land_all(app, tasks)
    assert [each.state == "landed" for each in landings] == [n != red for n in range(_TASKS)]
    return len((folder / "runs").read_text())


def batches(_server: Server, folder: Path) -> Iterator[Row]:
    one_by_one = "[landing]\nbatch_size = 1\nretry_red = false\n"
    serial = asyncio.run(_verify_runs(folder / "serial", None, one_by_one))
    green = asyncio.run(_verify_runs(folder / "green", None))
    yield Row("20 green tasks", green, "one at a time", serial, "1", green == 1, "runs")
    worst = max(asyncio.run(_verify_runs(folder / f"red{n}", n)) for n in range(_TASKS))
    name = "One red among them, at its worst place"
    yield Row(name, worst, "one at a time", serial, "10", worst <= 10, "runs")


MEASURES = (batches,)
