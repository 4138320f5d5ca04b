from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.core.tables import Base
from dalang.runs.runs.api import Run


class TurnState(StrEnum):
    OPEN = "open"
    ENDED = "ended"
    FAILED = "failed"
    INTERRUPTED = "interrupted"


class Stall(StrEnum):
    """Why a run is in the inbox."""

    ASKED = "asked"  # in plain text
    STOPPED = "stopped"
    BACKGROUND = "background"
    FAILURE = "failure"
    LOGIN = "login"


class Turn(Base):
    """The latest turn of a live run, and what Dalang has tried since it last got somewhere."""

    __tablename__ = "turns"

    run_id: Mapped[str] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    state: Mapped[TurnState] = mapped_column(default=TurnState.OPEN)
    #: A person began it in the terminal, and is taken to be there still.
    typed: Mapped[bool] = mapped_column(default=False)
    #: The end of the agent's last message, or the error.
    last_words: Mapped[str] = mapped_column(default="")
    #: The ids of those at work.
    subagents: Mapped[list[str]] = mapped_column(default=list)
    #: When the present wait ends: for background work, for a retry, or for a person who typed.
    due_at: Mapped[datetime | None]

    #: What the reminder said was left, and the last words before it.
    reminded_of: Mapped[str | None]
    words_before_reminder: Mapped[str] = mapped_column(default="")
    #: Failed turns in a row.
    failures: Mapped[int] = mapped_column(default=0)
    told_of_background: Mapped[bool] = mapped_column(default=False)
    ignores_background: Mapped[bool] = mapped_column(default=False)

    #: Our own latest message to the agent.
    message_id: Mapped[str | None]
    #: Our open question, and why it was asked.
    question_id: Mapped[str | None]
    stall: Mapped[Stall | None]

    run: Mapped[Run] = relationship(lazy="immediate")
