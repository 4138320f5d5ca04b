"""The quick way in for many records that are new here, as on joining: nothing needs merging."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa
from pydantic import ValidationError

from dalang.core.sync import Shared
from dalang.core.tables import Base
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.machines import three_way
from dalang.fleet.machines.models import SyncedRecord
from dalang.fleet.machines.three_way import Change, Kind

#: Fewer than this take the usual way, and each gets its event.
MANY = 20
_BULK_CACHE_KIB = 64_000
_INSERT = (
    "INSERT INTO synced_records (kind, key, revision, version, seen, hub_is_behind, in_outbox) "
    "VALUES (?, ?, ?, ?, ?, 0, 0)"
)


def add_the_new(uow: UnitOfWork, me: str, changes: list[Change]) -> list[Change]:
    """Returns the rest, in their order."""
    for kind in three_way.kinds_of(uow).values():
        own = [change for change in changes if change.kind == kind.name]
        if not kind.add_many or len(own) < MANY:
            continue
        with _in_bulk(uow):
            added = _add(uow, kind, own)
        if added:
            changes = [change for change in changes if change.revision not in added]
            written = [f"{kind.name}:{key}" for key in added.values()]
            three_way.settle(uow, me, three_way.awaiting(uow, written))
    return changes


@contextmanager
def _in_bulk(uow: UnitOfWork) -> Iterator[None]:
    """Random ids touch every page of an index, and with the usual cache each is written often."""
    run = uow.session.connection().exec_driver_sql
    usual = run("PRAGMA cache_size").scalar_one()
    run(f"PRAGMA cache_size = -{_BULK_CACHE_KIB}")
    try:
        yield
    finally:
        run(f"PRAGMA cache_size = {usual}")


def insert_rows(uow: UnitOfWork, model: type[Base], rows: Sequence[dict[str, Any]]) -> None:
    """For `add_many`. Quicker than `insert`, but it fills in no default of the model's."""
    connection, table = uow.session.connection(), model.metadata.tables[model.__tablename__]
    names, dialect = list(rows[0]), connection.dialect
    columns = [[row[name] for row in rows] for name in names]
    for name, values in zip(names, columns, strict=True):
        if store := table.c[name].type.dialect_impl(dialect).bind_processor(dialect):
            values[:] = [value if value is None else store(value) for value in values]
    quoted, marks = ", ".join(f'"{name}"' for name in names), ", ".join("?" * len(names))
    insert = f"INSERT INTO {table.name} ({quoted}) VALUES ({marks})"
    connection.exec_driver_sql(insert, list(zip(*columns, strict=True)))


def _add(uow: UnitOfWork, kind: Kind, changes: Sequence[Change]) -> dict[int, str]:
    """The keys that were added, by revision."""
    assert kind.add_many is not None
    known = _keys(uow, kind.name, (change.key for change in changes))
    needs = [_needs(kind, change.version.fields or {}) for change in changes]
    here: set[tuple[str, str]] = set()
    for other in set(kind.references.values()):
        wanted = {key for each in needs for name, key in each if name == other}
        here |= {(other, key) for key in _keys(uow, other, wanted, SyncedRecord.seen.is_not(None))}
    pattern, new = re.compile(kind.key_pattern), list[tuple[Change, Shared]]()
    for change, needed in zip(changes, needs, strict=True):
        is_new = change.key not in known and pattern.fullmatch(change.key)
        known.add(change.key)
        if is_new and change.version.fields and here.issuperset(needed):
            try:
                new.append((change, kind.fields.model_validate(change.version.fields)))
            except ValidationError:
                continue
            here.add((kind.name, change.key))
    if not new:
        return {}
    records = [
        (kind.name, c.key, c.revision, c.version.model_dump_json(), shared.model_dump_json())
        for c, shared in new
    ]
    recorded = len(uow.recorded)
    try:
        with uow.session.begin_nested():
            uow.session.connection().exec_driver_sql(_INSERT, records)
            kind.add_many(uow, {change.key: shared for change, shared in new})
    except sa.exc.IntegrityError:  # one was made here meanwhile, or what it refers to was deleted
        del uow.recorded[recorded:]
        return {}
    return {change.revision: change.key for change, _ in new}


def _needs(kind: Kind, fields: dict[str, Any]) -> list[tuple[str, str]]:
    return [
        (other, str(key))
        for name, other in kind.references.items()
        if (value := fields.get(name))
        for key in (value if isinstance(value, list) else [value])
    ]


def _keys(
    uow: UnitOfWork, kind: str, among: Iterable[str], *where: sa.ColumnElement[bool]
) -> set[str]:
    query = sa.select(SyncedRecord.key).where(SyncedRecord.kind == kind, *where)
    return {
        key
        for some in three_way.in_chunks(list(among))
        for key in uow.session.scalars(query.where(SyncedRecord.key.in_(some)))
    }
