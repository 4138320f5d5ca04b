from datetime import date, datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from dalang.core.tables import Base, Identified


class Column(StrEnum):
    BACKLOG = "backlog"
    DOING = "doing"
    REVIEW = "review"
    DONE = "done"


class Member(Base):
    """Someone whom a card can be given to. It is not an account, and signs nobody in."""

    __tablename__ = "members"

    email: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]


class Card(Identified):
    __tablename__ = "cards"
    # With the two filters, so that a column is counted without fetching its rows.
    __table_args__ = (
        Index("ix_cards_order", "column", "position", "id", "project_id", "assignee"),
    )

    title: Mapped[str]
    column: Mapped[Column]
    #: Lowest first. A card that moves takes a number between those of its new neighbours.
    position: Mapped[float]
    project_id: Mapped[str | None] = mapped_column(ForeignKey("projects.id", onupdate="CASCADE"))
    assignee: Mapped[str | None] = mapped_column(ForeignKey("members.email", ondelete="SET NULL"))
    start_date: Mapped[date | None]
    due_date: Mapped[date | None]
    task_id: Mapped[str | None] = mapped_column(ForeignKey("tasks.id"))
    author: Mapped[str]
    created_at: Mapped[datetime]
    updated_at: Mapped[datetime]
    searchable: Mapped[str]
    body: Mapped[str]
