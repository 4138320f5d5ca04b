from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.base.projects.api import project_key
from dalang.core.tables import Identified
from dalang.work.tasks.api import Task


class PullState(StrEnum):
    OPENING = "opening"
    OPEN = "open"
    MERGED = "merged"
    CLOSED = "closed"


class Verdict(StrEnum):
    APPROVED = "approved"
    CHANGES_REQUESTED = "changes_requested"


class Pull(Identified):
    """It outlives a landing: each round of follow-up work is a landing of its own."""

    __tablename__ = "pulls"

    project_id: Mapped[str] = project_key()
    task_id: Mapped[str] = mapped_column(ForeignKey("tasks.id"), index=True)
    owner: Mapped[str]
    repo: Mapped[str]
    branch: Mapped[str]
    target: Mapped[str]
    state: Mapped[PullState] = mapped_column(index=True)
    number: Mapped[int | None]
    url: Mapped[str | None]
    #: The landing whose work was pushed last.
    landing_id: Mapped[str] = mapped_column(ForeignKey("landings.id"))
    #: The landing behind each commit that we pushed, stored before the push.
    pushes: Mapped[dict[str, str]] = mapped_column(default=dict)
    #: The title and body that a person gave here, as last sent. Edits on GitHub are left alone.
    given: Mapped[dict[str, str]] = mapped_column(default=dict, server_default="{}")

    checks: Mapped[list[dict[str, Any]]] = mapped_column(default=list)
    verdict: Mapped[Verdict | None]
    #: Why GitHub's latest news is missing.
    problem: Mapped[str | None]
    #: Why what is meant for the agent has not gone to it.
    holdup: Mapped[str | None]
    #: How often the agent was set to work without anyone asking.
    rounds: Mapped[int] = mapped_column(default=0)
    #: What the agent is told, and the launch that was started to tell it, until it has finished.
    briefing: Mapped[str | None]
    launch_id: Mapped[str | None]
    created_at: Mapped[datetime]

    task: Mapped[Task] = relationship(lazy="joined")
    notes: Mapped[list["Note"]] = relationship(order_by="Note.position")

    @property
    def mark(self) -> str:
        """In its description, where it shows after a crash that this one was opened already."""
        return f"<!-- dalang:{self.id} -->"


class Kind(StrEnum):
    CHECK = "check"
    COMMENT = "comment"
    CONFLICT = "conflict"


class NoteState(StrEnum):
    DUE = "due"
    HELD = "held"  # only a person sends it on
    SENT = "sent"
    OUTDATED = "outdated"


class Note(Identified):
    """Something that happened on a pull request, and that its agent may have to act on."""

    __tablename__ = "pull_notes"
    __table_args__ = (UniqueConstraint("pull_id", "key"),)

    pull_id: Mapped[str] = mapped_column(ForeignKey("pulls.id"))
    #: GitHub's own name for it, so that it is taken in once.
    key: Mapped[str]
    position: Mapped[int]
    kind: Mapped[Kind]
    #: The person, or the check.
    author: Mapped[str]
    place: Mapped[str | None]
    #: As first seen: an edit after it was judged changes nothing.
    text: Mapped[str]
    url: Mapped[str | None]
    state: Mapped[NoteState]
    held_because: Mapped[str | None]
    created_at: Mapped[datetime]
