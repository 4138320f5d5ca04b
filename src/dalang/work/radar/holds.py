"""Which backlog tasks are known to collide with one at work, so that autopilot starts others."""

import re
from collections.abc import Iterator
from itertools import chain

import sqlalchemy as sa

from dalang.base.projects.api import Project
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import Process
from dalang.system.git import name_some
from dalang.work.radar.models import Footprint, Overlap
from dalang.work.radar.settings import RadarSettings
from dalang.work.scheduler.api import IN_BACKLOG
from dalang.work.tasks.api import AWAITS_ANOTHER, Priority, Stage, Task

#: The oldest ready tasks of each priority; the rest would not start soon anyway.
_MOST_READ = 500
_WORD = re.compile(r"[\w./@+-]+")


def is_at_work(task: Task) -> bool:
    run = task.run
    return run is not None and run.process is not Process.ENDED and not run.complete


def _lands_soon(task: Task) -> bool:
    """A task that waits for a person holds nothing back, as that may take days."""
    is_queued = task.landing is not None and task.landing["state"] in ("queued", "verifying")
    return is_at_work(task) or task.finish_request is not None or is_queued


def held_tasks(uow: UnitOfWork, project: Project) -> dict[str, str]:
    if not uow.settings.of(RadarSettings).hold_tasks:
        return {}
    footprints = uow.session.scalars(sa.select(Footprint).filter_by(project_id=project.id))
    if not (active := [each for each in footprints if _lands_soon(each.task)]):
        return {}
    return dict([*_by_name(uow, project, active), *_by_earlier_work(uow, project)])


def _by_name(
    uow: UnitOfWork, project: Project, active: list[Footprint]
) -> Iterator[tuple[str, str]]:
    changed = {
        name: (path, each.task) for each in active for path in each.files for name in _names(path)
    }
    ready = (
        sa.select(Task.id, Task.title, Task.payload)
        .where(Task.project_id == project.id, IN_BACKLOG, Task.approved, ~AWAITS_ANOTHER)
        .order_by(Task.created_at)
        .limit(_MOST_READ)
    )
    heads = (uow.session.execute(ready.where(Task.priority == each)) for each in Priority)
    for task_id, title, payload in chain.from_iterable(heads):
        text = " ".join([title, *payload.values()]).replace("\\", "/").lower()
        words = (
            word.rstrip(".").removeprefix("@").removeprefix("./") for word in _WORD.findall(text)
        )
        if found := next(filter(None, map(changed.get, words)), None):
            path, other = found
            yield task_id, f"It names {path}, which task {other.id} is changing."


def _names(path: str) -> list[str]:
    """`src/cart.py` and `cart.py` name a file; a bare word such as `test` may mean anything."""
    parts = path.lower().split("/")
    tails = ("/".join(parts[start:]) for start in range(len(parts)))
    return [tail for tail in tails if "." in tail or "/" in tail]


def _by_earlier_work(uow: UnitOfWork, project: Project) -> Iterator[tuple[str, str]]:
    query = sa.select(Overlap).where(Overlap.project_id == project.id, Overlap.conflict_count > 0)
    for overlap in uow.session.scalars(query).all():
        for task, other in overlap.sides():
            if task.stage is Stage.BACKLOG and other and _lands_soon(other):
                files = name_some(overlap.conflicts, 3)
                yield task.id, f"Its earlier work conflicts with task {other.id} in {files}."
