"""Adding, changing and removing subagents. Runs that have started keep the ones they have."""

from typing import Any

from dalang.base.projects.api import get_project
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, InvalidInput, NotFound
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.subagents import catalog, roster
from dalang.work.subagents.events import SubagentChanged
from dalang.work.subagents.models import GLOBAL, StoredSubagent
from dalang.work.subagents.schemas import (
    Catalog,
    Definition,
    NewSubagent,
    SubagentChange,
    SubagentOut,
)

MOST_SUBAGENTS = 100
PHASE_PREFIX = "phase-"
# What a CLI starts when it is given no name, and a key of Codex's own `[agents]` table.
_RESERVED = ("default", "general-purpose", "fork", "enabled")


def scope_of(uow: UnitOfWork, project: str | None) -> str:
    return get_project(uow, project).id if project else GLOBAL


def list_subagents(uow: UnitOfWork, project: str | None = None) -> list[SubagentOut]:
    return list(roster.of_project(uow, scope_of(uow, project)).values())


def show(uow: UnitOfWork, name: str, project: str | None = None) -> SubagentOut:
    if found := roster.of_project(uow, scope_of(uow, project)).get(name):
        return found
    raise NotFound(f"There is no subagent {name[:100]!r}. See: dalang subagent list")


async def add(app: App, actor: Actor, new: NewSubagent, project: str | None = None) -> SubagentOut:
    offered = await _catalog_for(app, new, project)

    def create(uow: UnitOfWork) -> SubagentOut:
        scope = scope_of(uow, project)
        known = roster.of_project(uow, scope)
        if new.name in _RESERVED or new.name.startswith(PHASE_PREFIX):
            raise InvalidInput(f"The name {new.name!r} is reserved. Choose another.")
        if new.name in known and (known[new.name].project_id or GLOBAL) == scope:
            raise Conflict(f"There is a subagent {new.name!r} already. Change that one.")
        if len(known) >= MOST_SUBAGENTS:
            raise Conflict(f"There are {MOST_SUBAGENTS} subagents, which is the limit. Remove one.")
        return _store(uow, actor, scope, new.name, {}, new, offered)

    return await app.db.write(create)


async def change(
    app: App, actor: Actor, name: str, changes: SubagentChange, project: str | None = None
) -> SubagentOut:
    """Changing a global one for a project gives that project a copy of its own."""
    offered = await _catalog_for(app, changes, project)

    def update(uow: UnitOfWork) -> SubagentOut:
        scope, current = scope_of(uow, project), show(uow, name, project)
        fields = current.model_dump(mode="json", include=set(Definition.model_fields))
        return _store(uow, actor, scope, name, fields, changes, offered)

    return await app.db.write(update)


async def _catalog_for(app: App, changes: SubagentChange, project: str | None) -> Catalog:
    return await catalog.load(app, project, models=bool(changes.model or changes.effort))


def _store(
    uow: UnitOfWork,
    actor: Actor,
    scope: str,
    name: str,
    current: dict[str, Any],
    changes: SubagentChange,
    offered: Catalog,
) -> SubagentOut:
    submitted = changes.model_dump(mode="json", exclude_unset=True, exclude={"name"})
    fields = {k: v for k, v in (current | submitted).items() if v not in (None, "")}
    if missing := [key for key in ("description", "prompt") if key not in fields]:
        raise InvalidInput(f"A subagent needs a {' and a '.join(missing)}.")
    definition = Definition.model_validate(fields)
    catalog.check(offered, definition, set(submitted), [*roster.of_project(uow, scope), name])
    stored = definition.model_dump(mode="json")
    if scope == GLOBAL and name in roster.built_in():
        shipped = Definition.model_validate(roster.built_in()[name]).model_dump(mode="json")
        stored = {key: value for key, value in stored.items() if value != shipped[key]}
    row = uow.session.merge(StoredSubagent(project_id=scope, name=name, fields=stored))
    uow.session.flush()
    if not stored:
        uow.session.delete(row)
    _announce(uow, actor, scope, name)
    return roster.of_project(uow, scope)[name]


def remove(uow: UnitOfWork, actor: Actor, name: str, project: str | None = None) -> None:
    """What it stood in for comes back: the global one, or the built-in one as shipped."""
    scope, current = scope_of(uow, project), show(uow, name, project)
    if not (row := uow.session.get(StoredSubagent, (scope, name))):
        what = "built in" if current.origin == "built-in" else "global"
        raise Conflict(f"{name} is {what}, so it cannot be removed here. Disable it instead.")
    uow.session.delete(row)
    _announce(uow, actor, scope, name)


def _announce(uow: UnitOfWork, actor: Actor, scope: str, name: str) -> None:
    uow.session.flush()
    roster.check_mentions(uow, scope)
    uow.record(SubagentChanged(name=name, project_id=scope or None), actor)
