"""Taking in what the hub says. What this version does not know is skipped."""

from collections.abc import Sequence
from contextlib import suppress

from pydantic import ValidationError

from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.machines import arrivals, outbox, three_way
from dalang.fleet.machines.models import SyncedRecord, membership
from dalang.fleet.machines.subjects import CLAIM, OFFER, RECORD, parse_record_key
from dalang.fleet.machines.three_way import Change, Version
from dalang.fleet.machines.wire import Entry
from dalang.fleet.machines.work import claims, offers


def advance(uow: UnitOfWork, entries: Sequence[Entry]) -> bool:
    """As `take_in`, for the next entries of the feed: the cursor moves in the same transaction."""
    if member := membership(uow):
        member.pulled = entries[-1].revision
    return take_in(uow, entries)


def take_in(uow: UnitOfWork, entries: Sequence[Entry]) -> bool:
    """Returns whether there is anything to push."""
    if (member := membership(uow)) is None:
        return False
    changes = [
        change
        for entry in entries
        if entry.key.startswith(f"{RECORD}.") and (change := _change(uow, entry))
    ]
    three_way.take_in(uow, member.name, arrivals.add_the_new(uow, member.name, changes))
    for entry in entries:
        if entry.key.startswith(f"{CLAIM}."):
            claims.take_in(uow, entry)
        elif entry.key.startswith(f"{OFFER}."):
            offers.take_in(uow, entry)
    return outbox.has_any(uow)


def _change(uow: UnitOfWork, entry: Entry) -> Change | None:
    if (name := parse_record_key(entry.key)) is None:
        return None
    with suppress(ValidationError):
        return Change(*name, entry.revision, Version.model_validate_json(entry.value))
    if record := uow.session.get(SyncedRecord, name):  # so that an edit here can follow it
        record.revision = max(record.revision, entry.revision)
    return None
