from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy import text as sql
from sqlalchemy.orm import Mapped, mapped_column

from dalang.agents.conversation import ItemKind, ToolStatus
from dalang.core.tables import Base


class Item(Base):
    """In the order of `at`, then `id`: a question is known before the words that led to it."""

    __tablename__ = "conversation_items"
    __table_args__ = (
        UniqueConstraint("run_id", "key"),
        Index(None, "run_id", "thread", "at"),
        Index(None, "run_id", "revision"),
        Index("ix_conversation_items_running", "run_id", sqlite_where=sql("status = 'running'")),
        Index(None, "run_id", "subagent", sqlite_where=sql("subagent IS NOT NULL")),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    run_id: Mapped[str] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"))
    key: Mapped[str]
    #: The subagent whose it is. Empty for the agent's own.
    thread: Mapped[str]
    #: Rises in its run with every change, so that a client can ask for what it lacks.
    revision: Mapped[int]
    at: Mapped[datetime]
    kind: Mapped[ItemKind]
    status: Mapped[ToolStatus | None]
    #: The thread that this call started, and how many items that has.
    subagent: Mapped[str | None]
    steps: Mapped[int] = mapped_column(default=0)
    question_id: Mapped[str | None]
    author: Mapped[str | None]
    name: Mapped[str | None]
    # The long ones come last, since SQLite reads a row up to the last column that is asked for.
    text: Mapped[str] = mapped_column(default="")
    input: Mapped[dict[str, Any] | None]
    diff: Mapped[str | None]
    output: Mapped[str | None]


class Source(Base):
    """A transcript of a CLI, and how much of it has been stored."""

    __tablename__ = "conversation_sources"

    run_id: Mapped[str] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    path: Mapped[str] = mapped_column(primary_key=True)
    agent_kind: Mapped[str]
    offset: Mapped[int] = mapped_column(default=0)
    #: Of its latest item.
    at: Mapped[datetime | None]
    #: False once it has been read to its end after the run's process ended.
    open: Mapped[bool] = mapped_column(default=True, index=True)


class Word(Base):
    """Each word once for a run, so that a search costs the same however often it was said."""

    __tablename__ = "conversation_words"
    __table_args__ = ({"sqlite_with_rowid": False},)

    word: Mapped[str] = mapped_column(primary_key=True)
    run_id: Mapped[str] = mapped_column(
        ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True, index=True
    )
