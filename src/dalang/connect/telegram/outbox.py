"""Storing what is to be said in a chat. `sending` says it."""

from collections.abc import Sequence
from datetime import timedelta

import sqlalchemy as sa

from dalang.connect.telegram import texts
from dalang.connect.telegram.events import OutboxChanged
from dalang.connect.telegram.models import Outgoing, Purpose, SendState
from dalang.core.unit_of_work import UnitOfWork

KEPT = timedelta(days=30)
#: A message with buttons keeps this much room for what became of them.
LONGEST_OUTCOME = 300


def say(
    uow: UnitOfWork,
    chat_id: int,
    text: str,
    purpose: Purpose = Purpose.TEXT,
    about: str | None = None,
    choices: Sequence[str] = (),
) -> None:
    """A long text becomes several messages, and the last has the buttons."""
    room = texts.LONGEST_MESSAGE - (0 if purpose is Purpose.TEXT else LONGEST_OUTCOME + 2)
    pieces = texts.chunks(texts.sanitised(text), room)
    for number, piece in enumerate(pieces, 1):
        row = Outgoing(
            chat_id=chat_id, purpose=purpose, about=about, text=piece, created_at=uow.now
        )
        row.choices = list(choices) if number == len(pieces) else []
        uow.add(row)
    uow.session.execute(sa.delete(Outgoing).where(Outgoing.created_at < uow.now - KEPT))
    uow.record(OutboxChanged(chat_id=chat_id))


def settle(uow: UnitOfWork, row: Outgoing, outcome: str) -> None:
    """Its buttons are spent, and the chat is to show why."""
    row.outcome = texts.fitting(texts.sanitised(outcome), LONGEST_OUTCOME)
    if row.state is SendState.PENDING:
        row.state = SendState.WITHDRAWN
    row.is_stale = row.state in (SendState.SENDING, SendState.SENT)
    uow.record(OutboxChanged(chat_id=row.chat_id))
