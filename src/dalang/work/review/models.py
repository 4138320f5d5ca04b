from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.core.tables import Base, Identified
from dalang.runs.messages.api import Message, MessageState


class Side(StrEnum):
    OLD = "old"
    NEW = "new"


class Comment(Identified):
    __tablename__ = "review_comments"

    task_id: Mapped[str] = mapped_column(ForeignKey("tasks.id", ondelete="CASCADE"), index=True)
    path: Mapped[str]
    side: Mapped[Side]
    line: Mapped[int]
    quote: Mapped[str]
    text: Mapped[str]
    author: Mapped[str]
    created_at: Mapped[datetime]
    message_id: Mapped[str | None] = mapped_column(ForeignKey("messages.id", ondelete="SET NULL"))

    message: Mapped[Message | None] = relationship(lazy="selectin")

    @property
    def delivery(self) -> MessageState | None:
        return self.message.state if self.message else None

    @property
    def sent(self) -> bool:
        """A comment whose message never arrived is a draft again."""
        return self.delivery not in (None, MessageState.FAILED, MessageState.CANCELLED)


class SeenMark(Base):
    """The files as one viewer last saw them."""

    __tablename__ = "review_marks"

    task_id: Mapped[str] = mapped_column(
        ForeignKey("tasks.id", ondelete="CASCADE"), primary_key=True
    )
    viewer: Mapped[str] = mapped_column(primary_key=True)
    commit: Mapped[str]
    seen_at: Mapped[datetime]


class ReviewState(StrEnum):
    PENDING = "pending"
    DONE = "done"
    FAILED = "failed"


class AgentReview(Identified):
    __tablename__ = "agent_reviews"

    task_id: Mapped[str] = mapped_column(ForeignKey("tasks.id", ondelete="CASCADE"), index=True)
    #: None until one is found that differs from the task's own.
    agent: Mapped[str | None]
    model: Mapped[str | None]
    effort: Mapped[str | None]
    #: Nobody asked for this one, so it waits while automation is paused.
    automatic: Mapped[bool]
    state: Mapped[ReviewState] = mapped_column(index=True, default=ReviewState.PENDING)
    #: The reviewer's words about the whole, or why it failed.
    summary: Mapped[str] = mapped_column(default="")
    comments: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime]


class Reviewer(Base):
    """A project's opt-in: each of its tasks is reviewed when its agent first finishes it."""

    __tablename__ = "reviewers"

    project_id: Mapped[str] = mapped_column(
        ForeignKey("projects.id", onupdate="CASCADE"), primary_key=True
    )
    enabled: Mapped[bool]
    agent: Mapped[str | None]
    model: Mapped[str | None]
    effort: Mapped[str | None]
