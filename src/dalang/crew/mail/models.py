from datetime import datetime
from enum import StrEnum

from sqlalchemy import Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from dalang.core.tables import Identified


class Priority(StrEnum):
    URGENT = "urgent"
    NORMAL = "normal"
    LOW = "low"
    LATER = "later"
    INFO = "info"


class Mode(StrEnum):
    INTERRUPT = "Interrupt"
    NEXT_PROMPT = "NextPrompt"
    POLL = "Poll"
    CONVENIENT = "Convenient"
    INFORMATIONAL = "Informational"


MODES = dict(zip(Priority, Mode, strict=True))
PUSHED = (Priority.URGENT, Priority.NORMAL)


class MailState(StrEnum):
    WAITING = "waiting"
    SENDING = "sending"  # it is a message of the recipient's run
    TYPED = "typed"  # into a program that did not or cannot acknowledge it
    DELIVERED = "delivered"
    READ = "read"  # the recipient fetched it
    FILED = "filed"  # no agent gets it: its mode says so, or it is a notice that is out of date


UNREAD = (MailState.WAITING, MailState.SENDING, MailState.TYPED)


class Mail(Identified):
    __tablename__ = "crew_mail"
    __table_args__ = (
        UniqueConstraint("crew_id", "number"),
        Index("ix_crew_mail_inbox", "crew_id", "state", "recipient"),
    )

    crew_id: Mapped[str]
    #: Orders a crew's mail, whatever the clock did.
    number: Mapped[int]
    thread_id: Mapped[str] = mapped_column(index=True)
    reply_to: Mapped[str | None]
    sender: Mapped[str]
    #: The actor whose credential sent it.
    author: Mapped[str]
    recipient: Mapped[str]
    priority: Mapped[Priority]
    subject: Mapped[str]
    body: Mapped[str]
    key: Mapped[str | None] = mapped_column(index=True)
    created_at: Mapped[datetime]

    state: Mapped[MailState]
    is_pushed: Mapped[bool]
    received_at: Mapped[datetime | None]
    #: The id of the message that carries it, or the key of the call that fetched it.
    receipt: Mapped[str | None] = mapped_column(index=True)
    #: Its file in the channel is still to be written or moved.
    unfiled: Mapped[bool] = mapped_column(default=True, index=True)

    @property
    def mode(self) -> Mode:
        return MODES[self.priority]
