"""From the event log to the outbox, and from there to versions that are ready to send."""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from dalang.core.events import EventRow, LoggedEvent
from dalang.core.sync import SYNC, SYNCED_KINDS
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.machines import three_way
from dalang.fleet.machines.models import Claim, Membership, Offer, SyncedRecord
from dalang.fleet.machines.three_way import Change

BATCH = 200
IN_OUTBOX = SyncedRecord.in_outbox == sa.true()
_REFUSED = SyncedRecord.awaits == ""
_MOST_COUNTED = 5000


def touched_by(
    kinds: Sequence[three_way.Kind], events: Iterable[LoggedEvent]
) -> set[tuple[str, str]]:
    ours = [event for event in events if event.actor != str(SYNC)]
    return {(kind.name, key) for event in ours for kind in kinds if (key := kind.touched(event))}


def put(uow: UnitOfWork, rows: Iterable[tuple[str, str]]) -> None:
    if values := [{"kind": kind, "key": key, "in_outbox": True} for kind, key in sorted(rows)]:
        upsert = insert(SyncedRecord).on_conflict_do_update(set_={"in_outbox": True})
        uow.session.execute(upsert, values)


def resume(uow: UnitOfWork, member: Membership) -> int:
    """The event to go on after. Where the log no longer reaches back, every row is looked at."""
    ends = sa.select(sa.func.min(EventRow.id), sa.func.max(EventRow.id))
    oldest, newest = uow.session.execute(ends).one()
    if member.pushed is None or member.pushed < (oldest or 0) - 1:
        uow.session.execute(sa.update(SyncedRecord).values(in_outbox=True))
        for kind in uow.plugins.get(SYNCED_KINDS):
            put(uow, ((kind.name, key) for key in list(kind.keys(uow))))
        member.pushed = newest or 0
    return member.pushed


def next_batch(uow: UnitOfWork, me: str) -> list[Change] | None:
    """None once the outbox is empty. A record stays in it until the hub has answered."""
    records = uow.session.scalars(sa.select(SyncedRecord).where(IN_OUTBOX).limit(BATCH)).all()
    changes = []
    for record in records:
        change = three_way.to_send(uow, me, record)
        record.in_outbox = change is not None
        if change:
            changes.append(change)
        elif not (record.version or record.held):
            uow.session.delete(record)
    return changes if records else None


def refuse(uow: UnitOfWork, change: Change, why: str) -> None:
    record = three_way.record_of(uow, change.kind, change.key)
    record.in_outbox, record.problem = False, why


def start_over(uow: UnitOfWork, member: Membership) -> None:
    """Pull everything again, and give the hub whatever it turns out to lack."""
    member.pulled, member.pushed = 0, None
    uow.session.execute(sa.update(SyncedRecord).values(revision=0, hub_is_behind=True))
    uow.session.execute(sa.update(Claim).values(revision=0))
    uow.session.execute(sa.update(Offer).filter_by(machine=member.name).values(unsent=True))


def has_any(uow: UnitOfWork) -> bool:
    return bool(uow.session.scalar(sa.select(sa.exists().where(IN_OUTBOX))))


def count_unsent(uow: UnitOfWork, member: Membership) -> int:
    """With what the log has gained since the outbox was last filled, as far as is quick to read."""
    waiting = uow.session.execute(sa.select(SyncedRecord.kind, SyncedRecord.key).where(IN_OUTBOX))
    since = sa.select(EventRow).where(EventRow.id > (member.pushed or 0)).order_by(EventRow.id)
    events = uow.session.scalars(since.limit(0 if member.connected else _MOST_COUNTED))
    touched = touched_by(uow.plugins.get(SYNCED_KINDS), map(LoggedEvent.model_validate, events))
    return len(touched | {(kind, key) for kind, key in waiting})


def has_refused(uow: UnitOfWork) -> bool:
    return bool(uow.session.scalar(sa.select(sa.exists().where(_REFUSED))))


def retry_held(uow: UnitOfWork, me: str, *, even_unknown: bool = False) -> None:
    """`even_unknown` is for kinds that a newer Dalang sent, which this one may have become."""
    unknown = sa.and_(SyncedRecord.held.is_not(None), SyncedRecord.awaits.is_(None))
    for which in (_REFUSED, unknown) if even_unknown else (_REFUSED,):
        three_way.settle(uow, me, list(uow.session.scalars(sa.select(SyncedRecord).where(which))))
