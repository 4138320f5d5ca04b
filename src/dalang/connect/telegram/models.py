from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.core.tables import Base, Identified
from dalang.runs.runs.api import Run


class Offset(Base):
    """The next update to ask for. Each bot has its own numbering."""

    __tablename__ = "telegram_offsets"

    bot: Mapped[str] = mapped_column(primary_key=True)
    next_update: Mapped[int]
    stored_at: Mapped[datetime]


class Chat(Base):
    """An allowed user's private chat, and what its operator keeps from run to run."""

    __tablename__ = "telegram_chats"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    run_id: Mapped[str | None] = mapped_column(ForeignKey("runs.id", ondelete="SET NULL"))
    memory: Mapped[str] = mapped_column(default="")
    summary: Mapped[str] = mapped_column(default="")
    #: Since when the operator owes a reply.
    due_since: Mapped[datetime | None]

    run: Mapped[Run | None] = relationship(lazy="joined")


class Purpose(StrEnum):
    TEXT = "text"
    QUESTION = "question"
    DECISION = "decision"  # the operator's own choices
    CONFIRMATION = "confirmation"


class SendState(StrEnum):
    PENDING = "pending"
    SENDING = "sending"
    SENT = "sent"
    UNCERTAIN = "uncertain"  # it may have arrived, so it is not sent again
    FAILED = "failed"
    WITHDRAWN = "withdrawn"


class Outgoing(Identified):
    """One message of at most 4,096 characters."""

    __tablename__ = "telegram_outbox"
    __table_args__ = (Index("ix_telegram_outbox_chat", "chat_id", "state"),)

    chat_id: Mapped[int]
    purpose: Mapped[Purpose]
    #: A question's id, a request's fingerprint, or the delivery id of a reply.
    about: Mapped[str | None] = mapped_column(index=True)
    text: Mapped[str]
    choices: Mapped[list[str]] = mapped_column(default=list)
    state: Mapped[SendState] = mapped_column(default=SendState.PENDING, index=True)
    problem: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(index=True)
    not_before: Mapped[datetime | None]
    message_id: Mapped[int | None]
    #: What became of its buttons. Once it is set, they do nothing.
    outcome: Mapped[str | None]
    #: The chat still shows the buttons, and not yet the outcome.
    is_stale: Mapped[bool] = mapped_column(default=False, index=True)
