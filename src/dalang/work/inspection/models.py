from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from dalang.base.projects.api import project_key
from dalang.core.tables import Base, Identified
from dalang.core.unit_of_work import UnitOfWork

STASH = "refs/stash"


class Inspection(Base):
    """What is known of one worktree's work. Some of the evidence goes with its folder."""

    __tablename__ = "inspections"

    worktree_id: Mapped[str] = mapped_column(ForeignKey("worktrees.id"), primary_key=True)
    #: The keys of the findings that hold it back now.
    held: Mapped[list[str]]
    #: The keys of those that a person let through, or that were shown to be harmless.
    allowed: Mapped[list[str]]
    #: The fingerprints of the commits that were written in it.
    own_commits: Mapped[list[str]]
    #: What its agent did to the user's branches or stash, in words.
    trespasses: Mapped[list[str]]
    #: How often its agent has been sent back since it last passed.
    send_backs: Mapped[int]


class LostRef(Identified):
    """A branch, tag or stash entry of the user's, as it was before a run."""

    __tablename__ = "lost_refs"

    project_id: Mapped[str] = project_key()
    task_id: Mapped[str | None]
    ref: Mapped[str]
    tip: Mapped[str]
    #: Of a stash entry.
    message: Mapped[str] = mapped_column(default="")
    was_moved: Mapped[bool] = mapped_column(default=False)
    in_inbox: Mapped[bool]
    noticed_at: Mapped[datetime]

    @property
    def keeper(self) -> str:
        return f"refs/dalang/lost/{self.id}"

    @property
    def title(self) -> str:
        if self.ref == STASH:
            return f'Your stash entry "{self.message[:60]}" was dropped'
        _, kind, name = self.ref.split("/", 2)
        fate = f"moved from {self.tip[:8]}" if self.was_moved else "deleted"
        return f"Your {'tag' if kind == 'tags' else 'branch'} {name} was {fate}"


def inspection_of(uow: UnitOfWork, worktree_id: str) -> Inspection:
    """A new one is not stored until it is merged into the session."""
    return uow.session.get(Inspection, worktree_id) or Inspection(
        worktree_id=worktree_id, held=[], allowed=[], own_commits=[], trespasses=[], send_backs=0
    )
