"""Receipts for the requests that came with an idempotency key, so that none is done twice."""

from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.orm import Mapped, mapped_column

from dalang.core.tables import Base
from dalang.core.unit_of_work import UnitOfWork

MOST_HOURS, MOST_RECEIPTS = 24, 5000


class Receipt(Base):
    __tablename__ = "request_receipts"

    id: Mapped[str] = mapped_column(primary_key=True)
    #: Tells a retry from another request with the same key.
    fingerprint: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(index=True)
    #: Sealed. None if the request changed something, and its reply was not stored.
    reply: Mapped[bytes | None]


@dataclass
class Attempt:
    """A request that is being served."""

    id: str
    fingerprint: str
    #: Work that it leaves running shares its context, but is no part of it.
    is_over: bool = False
    has_written: bool = False


ATTEMPT: ContextVar[Attempt | None] = ContextVar("attempt", default=None)


def note_write(uow: UnitOfWork) -> None:
    """The receipt commits with the change, so a server that is killed has both or neither."""
    attempt = ATTEMPT.get()
    if attempt and not attempt.is_over:
        attempt.has_written = True
        row = {"id": attempt.id, "fingerprint": attempt.fingerprint, "created_at": uow.now}
        uow.session.execute(insert(Receipt).values(row).on_conflict_do_nothing())


def look_up(uow: UnitOfWork, receipt_id: str) -> Receipt | None:
    found = uow.session.get(Receipt, receipt_id)
    return found if found and found.created_at > _oldest_kept(uow) else None


def complete(uow: UnitOfWork, attempt: Attempt, reply: bytes | None) -> None:
    uow.session.merge(
        Receipt(id=attempt.id, fingerprint=attempt.fingerprint, created_at=uow.now, reply=reply)
    )
    surplus = sa.select(Receipt.id).order_by(Receipt.created_at.desc()).offset(MOST_RECEIPTS)
    is_due = sa.or_(Receipt.created_at <= _oldest_kept(uow), Receipt.id.in_(surplus))
    uow.session.execute(sa.delete(Receipt).where(is_due))


def forget(uow: UnitOfWork, attempt: Attempt) -> None:
    uow.session.execute(sa.delete(Receipt).filter_by(id=attempt.id))


def _oldest_kept(uow: UnitOfWork) -> datetime:
    return uow.now - timedelta(hours=MOST_HOURS)
