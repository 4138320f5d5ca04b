"""Agents that message each other could go on for ever, with nobody reading and somebody paying."""

from datetime import datetime, timedelta

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.core.errors import Conflict, TooManyRequests
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages.events import ExchangeCapped
from dalang.runs.messages.models import Message
from dalang.runs.messages.settings import MessageSettings
from dalang.runs.runs.api import Run

#: A pause this long ends an exchange.
QUIET = timedelta(hours=1)
_FROM_A_PERSON = ~Message.sender.startswith("run:") & ~Message.sender.startswith("system")


def admit(uow: UnitOfWork, sender: Run, receiver: Run) -> None:
    """Refuses a message that would wake its own author, or that is one too many."""
    if sender.id == receiver.id:
        raise Conflict("A run cannot send a message to itself.", code="own_message")
    cap = uow.settings.of(MessageSettings).max_exchange
    length = _length(uow, sender, receiver, cap)
    if length >= cap:
        raise TooManyRequests(
            f"Runs {sender.id} and {receiver.id} have sent each other {cap} messages in a row, "
            "which is the limit. Go on with your own work, or ask the user.",
            code="exchange_capped",
        )
    if length == cap - 1:  # told now, because a refusal is rolled back with all that it wrote
        capped = ExchangeCapped(other_run_id=sender.id, messages=cap, **receiver.subjects())
        uow.record(capped)
        notify(
            uow,
            f"exchange:{sender.id}:{receiver.id}:{uow.now.isoformat()}",
            Level.WARNING,
            f"Two agents keep messaging each other: {sender.title} and {receiver.title}",
            f"After {cap} messages, more are refused until you write to one of them.",
            about=capped,
        )


def _length(uow: UnitOfWork, one: Run, other: Run, most: int) -> int:
    between = sa.or_(
        *(
            (Message.sender == f"run:{a.id}") & (Message.run_id == b.id)
            for a, b in ((one, other), (other, one))
        )
    )
    query = (
        sa.select(Message.created_at, between)
        .where(Message.run_id.in_([one.id, other.id]), between | _FROM_A_PERSON)
        .order_by(sa.text("messages.rowid DESC"))
        .limit(most)
    )
    later: datetime = uow.now
    length = 0
    for time, is_theirs in uow.session.execute(query):
        if not is_theirs or later - time >= QUIET:
            break
        later, length = time, length + 1
    return length
