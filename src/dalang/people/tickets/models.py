import hashlib
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.base.projects.api import Project
from dalang.core.home import Home
from dalang.core.tables import Base, Identified


class OnLanding(StrEnum):
    NOTHING = "nothing"
    COMMENT = "comment"
    CLOSE = "close"


class Desk(Base):
    """Where a project takes tickets from. Without a row, it takes none."""

    __tablename__ = "desks"

    project_id: Mapped[str] = mapped_column(
        ForeignKey("projects.id", onupdate="CASCADE"), primary_key=True
    )
    help_center: Mapped[bool]
    welcome: Mapped[str]
    github_issues: Mapped[bool]
    label: Mapped[str]
    on_landing: Mapped[OnLanding]
    autopilot: Mapped[bool]
    #: Of its latest ticket, so that a deleted one's number is never used again.
    last_number: Mapped[int]
    #: The OWNER/NAME that was read, and GitHub's time of the latest change that was seen there.
    repository: Mapped[str | None]
    read_until: Mapped[datetime | None]
    problem: Mapped[str | None]

    project: Mapped[Project] = relationship(lazy="joined")


class TicketKind(StrEnum):
    BUG = "bug"
    HELP = "help"


class TicketState(StrEnum):
    NEW = "new"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    DUPLICATE = "duplicate"
    CLOSED = "closed"  # on GitHub, before anyone here decided


class Attachment(Identified):
    __tablename__ = "ticket_attachments"

    ticket_id: Mapped[str] = mapped_column(ForeignKey("tickets.id", ondelete="CASCADE"), index=True)
    #: The sender's, so it is never part of a path.
    name: Mapped[str]
    format: Mapped[str]
    size: Mapped[int]

    def path(self, home: Home) -> Path:
        return home.root / "tickets" / f"{self.id}.{self.format}"


class Ticket(Identified):
    __tablename__ = "tickets"
    __table_args__ = (
        UniqueConstraint("project_id", "number"),
        UniqueConstraint("project_id", "repository", "issue"),
        Index("ix_tickets_queue", "state", "created_at", "project_id"),
    )

    project_id: Mapped[str] = mapped_column(ForeignKey("projects.id", onupdate="CASCADE"))
    number: Mapped[int]
    state: Mapped[TicketState] = mapped_column(default=TicketState.NEW)
    kind: Mapped[TicketKind]
    created_at: Mapped[datetime] = mapped_column(index=True)
    #: Of the sender's status link.
    secret_hash: Mapped[str | None] = mapped_column(unique=True)
    # These three are set for a GitHub issue.
    repository: Mapped[str | None]
    issue: Mapped[int | None]
    url: Mapped[str | None]
    #: GitHub has yet to be told that its fix has landed.
    report_due: Mapped[bool] = mapped_column(default=False, index=True)
    problem: Mapped[str | None]

    task_id: Mapped[str | None] = mapped_column(ForeignKey("tasks.id"), index=True)
    original_id: Mapped[str | None] = mapped_column(ForeignKey("tickets.id"), index=True)
    #: Stays set when it is reopened, which keeps autopilot from drawing it again.
    decided_by: Mapped[str | None]
    #: The team's words to the sender.
    reply: Mapped[str] = mapped_column(default="")

    # The rest is from outside.
    sender: Mapped[str]
    title: Mapped[str]
    searchable: Mapped[str]
    body: Mapped[str]

    attachments: Mapped[list[Attachment]] = relationship(
        cascade="all, delete-orphan", order_by=lambda: (Attachment.name, Attachment.id)
    )

    @property
    def name(self) -> str:
        return f"{self.project_id}-{self.number}"

    @property
    def version(self) -> str:
        """Of its text, which an issue's author can edit while someone here is deciding."""
        return hashlib.sha256(f"{self.title}\n{self.body}".encode()).hexdigest()
