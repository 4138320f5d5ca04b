"""A subagent's words steer every run, so one that arrives or changes is off until it is read."""

from typing import Any

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.core.events import LoggedEvent
from dalang.core.sync import SYNC, Shared, SyncedKind
from dalang.core.tables import new_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.machines.kinds.projects import PROJECT_ID
from dalang.work.subagents.api import (
    GLOBAL,
    Definition,
    NewSubagent,
    StoredSubagent,
    SubagentChanged,
    roster,
)


class SharedSubagent(Shared):
    description: str
    prompt: str
    policy: str
    runtime: str
    tools: list[str] | None
    mentions: list[str]
    model: str | None
    effort: str | None
    max_turns: int | None


def _stored(uow: UnitOfWork, key: str) -> StoredSubagent | None:
    """Only custom ones: what was changed of a built-in one is this machine's own."""
    scope, _, name = key.partition("/")
    is_built_in = scope == GLOBAL and name in roster.built_in()
    return None if is_built_in else uow.session.get(StoredSubagent, (scope, name))


def _read(uow: UnitOfWork, key: str) -> SharedSubagent | None:
    row = _stored(uow, key)
    return SharedSubagent.model_validate(Definition.model_validate(row.fields)) if row else None


def _write(uow: UnitOfWork, key: str, shared: SharedSubagent) -> None:
    scope, _, name = key.partition("/")
    fields: dict[str, Any] = shared.model_dump() | {"enabled": False}
    NewSubagent.model_validate(fields | {"name": name})
    uow.add(uow.session.merge(StoredSubagent(project_id=scope, name=name, fields=fields)))
    uow.record(SubagentChanged(name=name, project_id=scope or None), SYNC)
    body = "It is switched off here. Read it on the Subagents page, and switch it on."
    notify(uow, new_id(), Level.INFO, f"Another machine wrote the subagent {name}", body)


def _delete(uow: UnitOfWork, key: str) -> None:
    if row := _stored(uow, key):
        uow.session.delete(row)
        uow.record(SubagentChanged(name=row.name, project_id=row.project_id or None), SYNC)


def _touched(event: LoggedEvent) -> str | None:
    is_one = event.type == SubagentChanged.type
    return f"{event.project_id or GLOBAL}/{event.data['name']}" if is_one else None


SUBAGENTS = SyncedKind(
    "subagent",
    SharedSubagent,
    lambda uow: uow.session.scalars(
        sa.select(StoredSubagent.project_id + "/" + StoredSubagent.name)
    ),
    _touched,
    _read,
    _write,
    _delete,
    key_pattern=rf"({PROJECT_ID})?/[\w-]{{1,100}}",
)
