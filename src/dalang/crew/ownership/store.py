"""Reading the ownership file, always from the base branch, where no agent can change it."""

import asyncio
import json
from functools import lru_cache

from dalang.base.notifications.api import Level, notify
from dalang.base.projects.api import Project, Tip, tip_of
from dalang.core.app import App
from dalang.core.errors import InvalidInput, NotFound
from dalang.core.unit_of_work import UnitOfWork
from dalang.crew import roster
from dalang.crew.events import OwnershipChanged
from dalang.crew.ownership.globs import FILE, MOST_GLOBS, Owners, OwnershipFile
from dalang.crew.ownership.models import Ownership
from dalang.crew.yaml_files import LARGEST, read_yaml
from dalang.runs.runs.api import guards
from dalang.system.git import Git
from dalang.system.git_files import FileContent, read_at


async def read_globs(git: Git, commit: str) -> dict[str, list[str]]:
    """Raises an `InvalidInput` that says what is wrong with the file."""
    try:
        file = await read_at(git, commit, FILE, LARGEST)
    except NotFound:
        return {}
    return await asyncio.to_thread(_parse, file)


@lru_cache(maxsize=16)
def _parse(file: FileContent) -> dict[str, list[str]]:
    globs = read_yaml(file, OwnershipFile).owners
    if (count := sum(map(len, globs.values()))) > MOST_GLOBS:
        raise InvalidInput(f"{FILE} has {count:,} globs; the limit is {MOST_GLOBS:,}.")
    return globs


def compiled(globs: dict[str, list[str]]) -> Owners:
    return _compile(json.dumps(globs))


@lru_cache(maxsize=16)
def _compile(globs: str) -> Owners:
    return Owners(json.loads(globs))


def current(uow: UnitOfWork, project_id: str) -> Owners:
    row = uow.session.get(Ownership, project_id)
    return compiled(row.globs if row else {})


async def refresh(app: App, project: Project) -> Tip:
    async with app.lock("ownership", project.id):
        tip = await tip_of(project)
        known = await app.db.read(lambda uow: uow.session.get(Ownership, project.id))
        if known and known.commit == tip.commit:
            return tip
        globs, problem = known.globs if known else {}, None
        try:
            globs = await read_globs(project.git, tip.commit)
        except InvalidInput as error:
            problem = error.message
        row = Ownership(project_id=project.id, commit=tip.commit, globs=globs, problem=problem)
        has_changed = (globs, problem) != ((known.globs, known.problem) if known else ({}, None))
        await asyncio.to_thread(compiled, globs)
        await app.db.write(_store, row, has_changed)
        if has_changed:
            await renew_guards(app, project.id)
        return tip


def _store(uow: UnitOfWork, row: Ownership, has_changed: bool) -> None:
    uow.session.merge(row)
    if has_changed:
        uow.record(changed := OwnershipChanged(project_id=row.project_id))
        if row.problem:
            title, key = "The ownership file cannot be read", f"ownership:{row.commit}"
            notify(uow, key, Level.ERROR, title, row.problem, about=changed)


async def renew_guards(app: App, project_id: str) -> None:
    def run_ids(uow: UnitOfWork) -> list[str]:
        crew = roster.everyone(uow, roster.crew_of(uow, project_id))
        return [each.run.id for each in crew if each.run]

    for run_id in await app.db.read(run_ids):
        guards.forget(app, run_id)
