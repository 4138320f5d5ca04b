from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from dalang.base.accounts.api import Made
from dalang.core.tables import Base, new_id

DAILY_QUOTA, MAX_QUOTA = 5, 150


class Assistant(Made):
    """A provisioned user. A blank address, key or quota means the shared or usual one.

    `api_key`, `vnc_secret` and the machine's `token` are sealed. `makers` are the token's.
    """

    __tablename__ = "assistants"

    user_id: Mapped[str] = mapped_column(
        ForeignKey("users.id", ondelete="CASCADE"), primary_key=True
    )
    base_url: Mapped[str] = mapped_column(default="")
    api_key: Mapped[str] = mapped_column(default="")
    vnc_url: Mapped[str] = mapped_column(default="")
    vnc_secret: Mapped[str] = mapped_column(default="")
    daily_quota: Mapped[int | None]
    max_quota: Mapped[int | None]
    token: Mapped[str]
    token_hash: Mapped[str] = mapped_column(unique=True)
    session_id: Mapped[str]
    #: None while the daily run is off.
    next_run_at: Mapped[datetime | None] = mapped_column(index=True)
    #: How often today's run has been tried again.
    retries: Mapped[int] = mapped_column(default=0)

    def describe(self) -> str:
        return f"the token of the assistant {self.user_id}"


class TurnKind(StrEnum):
    CHAT = "chat"
    DAILY = "daily"


class TurnState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    STOPPED = "stopped"


class Turn(Base):
    __tablename__ = "assistant_turns"
    __table_args__ = (Index(None, "state", "user_id"), Index(None, "user_id", "created_at"))

    number: Mapped[int] = mapped_column(primary_key=True)
    run_id: Mapped[str] = mapped_column(default=new_id)
    user_id: Mapped[str] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    session_id: Mapped[str] = mapped_column(index=True)
    kind: Mapped[TurnKind]
    state: Mapped[TurnState]
    message: Mapped[str]
    text: Mapped[str] = mapped_column(default="")
    activities: Mapped[list[dict[str, Any]]] = mapped_column(default=list)
    question: Mapped[dict[str, Any] | None]
    error: Mapped[str | None]
    created_at: Mapped[datetime]


class Outgoing(Base):
    """An event that Centrifugo has not taken yet."""

    __tablename__ = "assistant_outbox"

    number: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[str] = mapped_column(index=True)
    idempotency_key: Mapped[str] = mapped_column(default=new_id)
    data: Mapped[dict[str, Any]]


class Upload(Base):
    __tablename__ = "assistant_uploads"

    name: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[str] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), index=True)
    created_at: Mapped[datetime]
