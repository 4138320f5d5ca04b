"""Three-way merges between a row and the hub's version of it. No clock decides anything.

The hub orders the versions of a record, since each is written against the revision before it.
So in a clash the edit that reached the hub first stands, and the loser is the one who merges.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel, Field, ValidationError

from dalang.base.notifications.api import Level, notify
from dalang.core.errors import DalangError
from dalang.core.sync import SYNCED_KINDS, SyncedKind
from dalang.core.tables import new_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.core.validation import describe
from dalang.fleet.machines.models import SyncedRecord

Fields = dict[str, Any]
Kind = SyncedKind[Any]
_MISSING = object()


class Version(BaseModel):
    #: Goes up when a deleted record is made again on purpose.
    generation: int = 0
    #: Counts its edits, which tells the newer of two after the hub has lost its store.
    edits: int = 0
    #: None in a tombstone.
    fields: Fields | None
    by: str = Field("", max_length=100)
    overrules: str | None = None

    @property
    def rank(self) -> tuple[int, bool]:
        """Never goes down, so nothing older undoes a deletion."""
        return self.generation, self.fields is None

    def is_older_than(self, other: "Version") -> bool:
        return (self.rank, self.edits) < (other.rank, other.edits)


@dataclass(frozen=True)
class Change:
    """A version and its revision: the one it has when it arrives, the one before when it leaves."""

    kind: str
    key: str
    revision: int
    version: Version


def kinds_of(uow: UnitOfWork) -> dict[str, Kind]:
    return {kind.name: kind for kind in uow.plugins.get(SYNCED_KINDS)}


def record_of(uow: UnitOfWork, kind: str, key: str) -> SyncedRecord:
    found = uow.session.get(SyncedRecord, (kind, key))
    return found or uow.add(SyncedRecord(kind=kind, key=key))


def take_in(uow: UnitOfWork, me: str, changes: Iterable[Change]) -> None:
    """What cannot be written is held with its reason, so that nothing stalls the feed."""
    arrived: dict[SyncedRecord, None] = {}
    for change in changes:
        record = record_of(uow, change.kind, change.key)
        if change.revision <= record.revision:
            continue
        known = record.held or record.version
        record.revision = change.revision
        record.hub_is_behind = bool(known) and change.version.is_older_than(_version(known))
        if record.hub_is_behind:
            record.in_outbox = True
        else:
            record.held = change.version.model_dump()
            arrived[record] = None
    settle(uow, me, list(arrived))


def settle(uow: UnitOfWork, me: str, records: list[SyncedRecord]) -> None:
    """Write what these hold, and then whatever was waiting for them."""
    kinds = kinds_of(uow)
    while records:
        written = [f"{r.kind}:{r.key}" for r in records if _try(uow, me, kinds, r)]
        records = awaiting(uow, written)


def awaiting(uow: UnitOfWork, written: list[str]) -> list[SyncedRecord]:
    queries = (
        sa.select(SyncedRecord).where(SyncedRecord.awaits.in_(e)) for e in in_chunks(written)
    )
    return [record for query in queries for record in uow.session.scalars(query)]


def in_chunks(keys: list[str]) -> Iterator[list[str]]:
    """SQLite takes only so many parameters."""
    return (keys[start : start + 5000] for start in range(0, len(keys), 5000))


def _try(uow: UnitOfWork, me: str, kinds: Mapping[str, Kind], record: SyncedRecord) -> bool:
    """Whether a held version was written."""
    kind, was_held, recorded = kinds.get(record.kind), record.held is not None, len(uow.recorded)
    if kind is None or not re.fullmatch(kind.key_pattern, record.key):
        return False  # a newer Dalang's, perhaps
    try:
        with uow.session.begin_nested():
            _merge(uow, me, kind, record)
    except (DalangError, ValidationError, sa.exc.IntegrityError, TypeError) as error:
        del uow.recorded[recorded:]
        record.awaits, record.problem = "", _explain(error)
    return was_held and record.held is None


def _explain(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return describe(error.errors())
    return error.message if isinstance(error, DalangError) else "It does not fit the rows here."


def _merge(uow: UnitOfWork, me: str, kind: Kind, record: SyncedRecord) -> None:
    new = _version(record.held or record.version)
    old = _version(record.version) if record.version else None
    here, seen = read(uow, kind, record.key), _seen_with_echo(record, new)
    was_deleted_here = old is not None and old.fields is None
    # Made again here, after the very deletion that the hub has.
    is_echo = record.sent is not None and _version(record.sent).rank == new.rank
    knew_it = is_echo or (old is not None and old.rank == new.rank)
    record.awaits = record.problem = None
    if new.fields is None:
        if here is not None and not (knew_it and seen is None):
            lost = _edits(kind, uow, record.key, here, seen)
            kind.delete(uow, record.key)
            if lost or new.overrules == me:
                _tell(uow, kind, record.key, here, f"It was deleted on {new.by}", lost)
            here = None
        record.seen = None
        record.in_outbox = here is not None
    elif here is None and ((seen is not None and knew_it) or _is_being_deleted(record, new)):
        if old and new.fields != old.fields and new.by != me:
            record.overrules = new.by
        record.seen, record.in_outbox = seen or new.fields, True
    else:
        is_reborn = old is not None and not was_deleted_here and not knew_it
        base = old.fields if old and old.fields and not is_reborn else {}
        if not _merge_fields(uow, kind, record, new, base, here, seen, is_reborn):
            return
    record.version, record.held = new.model_dump(), None
    if old != new:
        record.sent = None


def _is_being_deleted(record: SyncedRecord, new: Version) -> bool:
    return record.sent is not None and _version(record.sent).rank == (new.generation, True)


def _merge_fields(
    uow: UnitOfWork,
    kind: Kind,
    record: SyncedRecord,
    new: Version,
    base: Fields,
    here: Fields | None,
    seen: Fields | None,
    is_reborn: bool,
) -> bool:
    """False if its parent has not come."""
    theirs, key = new.fields or {}, record.key
    echoed = (record.sent or {}).get("fields") or {}
    owned = kind.owned(uow, key) if here else {}
    edits = {
        name: value
        for name, value in _edits(kind, uow, key, here or {}, seen).items()
        if theirs.get(name, _MISSING) != value
    }
    lost = {
        name: value
        for name, value in edits.items()
        if name in theirs and not owned.get(name)
        if is_reborn or theirs[name] not in (base.get(name, _MISSING), echoed.get(name, _MISSING))
    }
    kept = {name: value for name, value in edits.items() if name not in lost}
    kept |= {name: (here or {})[name] for name, is_ours in owned.items() if is_ours}
    merged = _resolved(uow, kind, record, (here or {}) | theirs | kept)
    if merged is None:
        return False
    if here is None or any(merged[name] != value for name, value in here.items()):
        kind.write(uow, key, kind.fields.model_validate(merged))
        here = read(uow, kind, key)
    if lost:
        _tell(uow, kind, key, merged, f"A change from {new.by} came first", lost)
    unsent = {name: theirs.get(name) for name in kept if theirs.get(name) != kept[name]}
    record.seen = None if here is None else here | unsent
    record.in_outbox = bool(unsent) or record.hub_is_behind
    return True


def _seen_with_echo(record: SyncedRecord, new: Version) -> Fields | None:
    if record.sent is None or (sent := _version(record.sent)).rank != new.rank:
        return record.seen
    if sent.fields is None or new.fields is None:
        return None
    arrived = {name: value for name, value in sent.fields.items() if new.fields.get(name) == value}
    return (record.seen or {}) | arrived


def _resolved(uow: UnitOfWork, kind: Kind, record: SyncedRecord, fields: Fields) -> Fields | None:
    """Without the keys of rows that are not here."""
    for name, other in kind.references.items():
        value = fields.get(name)
        keys = value if isinstance(value, list) else [value] if value else []
        missing = [key for key in keys if kinds_of(uow)[other].read(uow, str(key)) is None]
        if missing:
            # A deleted row will not come, so the others go first.
            record.awaits = f"{other}:{min(missing, key=lambda key: _is_known(uow, other, key))}"
            if name == kind.parent:
                return None
            rest = [key for key in keys if key not in missing]
            fields[name] = rest if isinstance(value, list) else None
    return fields


def _is_known(uow: UnitOfWork, kind: str, key: object) -> bool:
    return uow.session.get(SyncedRecord, (kind, str(key))) is not None


def to_send(uow: UnitOfWork, me: str, record: SyncedRecord) -> Change | None:
    """The version that this machine's edits make, if there are any."""
    kind, key = kinds_of(uow).get(record.kind), record.key
    old = _version(record.version) if record.version else None
    if kind is None or record.held is not None:
        return None
    here = read(uow, kind, key)
    if old and here and record.seen:
        theirs = [name for name, is_ours in kind.owned(uow, key).items() if not is_ours]
        if any(here[name] != record.seen.get(name) for name in theirs):
            _try(uow, me, {kind.name: kind}, record)  # back to what its owner says
            here = read(uow, kind, key)
    generation, sent = old.generation if old else 0, None
    if here is not None and old and old.fields is not None:
        sent = _edits(kind, uow, key, here, record.seen)
        fields: Fields | None = old.fields | sent
    elif here is not None:
        generation, fields, sent = generation + (old is not None), here, here
    else:
        # One that could not be read after it was written is not thereby deleted.
        fields = old.fields if old and record.seen is None else None
    if old is None and fields is None and record.sent is None:
        return None
    if old and fields == old.fields and not record.hub_is_behind:
        record.seen = here if fields is not None else None
        return None
    record.problem = None
    record.sent = Version(generation=generation, fields=sent).model_dump()
    overrules = record.overrules if fields is None else None
    edits = old.edits + (fields != old.fields) if old else 0
    version = Version(generation=generation, edits=edits, fields=fields, by=me, overrules=overrules)
    return Change(record.kind, key, record.revision, version)


def read(uow: UnitOfWork, kind: Kind, key: str) -> Fields | None:
    row = kind.read(uow, key)
    return None if row is None else dict(row.model_dump(mode="json"))


def _edits(kind: Kind, uow: UnitOfWork, key: str, here: Fields, seen: Fields | None) -> Fields:
    edits = {n: value for n, value in here.items() if (seen or {}).get(n, _MISSING) != value}
    owned = kind.owned(uow, key) if edits else {}
    return {name: value for name, value in edits.items() if owned.get(name, True)}


def _version(stored: Fields | None) -> Version:
    return Version.model_validate(stored)


def _tell(uow: UnitOfWork, kind: Kind, key: str, row: Fields, why: str, lost: Fields) -> None:
    name = str(row.get("title") or row.get("name") or key)[:200]
    values = (
        f"{field}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for field, value in lost.items()
    )
    body = "\n".join([f"{why}. This machine had:" if lost else f"{why}.", *values])
    notify(uow, f"clash:{new_id()}", Level.WARNING, f"An edit was lost: {kind.name} {name}", body)
