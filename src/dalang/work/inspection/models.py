from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from dalang.core.tables import Base
from dalang.core.unit_of_work import UnitOfWork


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


def inspection_of(uow: UnitOfWork, worktree_id: str) -> Inspection:
    """A new one is not stored until it is merged into the session."""
    return uow.session.get(Inspection, worktree_id) or Inspection(
        worktree_id=worktree_id, held=[], allowed=[], own_commits=[], trespasses=[], send_backs=0
    )
