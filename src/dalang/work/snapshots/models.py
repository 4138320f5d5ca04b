from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column

from dalang.core.tables import Base, Identified


class Reason(StrEnum):
    CHANGE = "change"
    TURN_END = "turn_end"
    RUN_END = "run_end"
    FINISH = "finish"
    MANUAL = "manual"
    BEFORE_REMOVAL = "before_removal"
    BEFORE_REWIND = "before_rewind"
    REWIND = "rewind"
    STAGED = "staged"  # the index, where a file was written again after `git add`
    FORK = "fork"
    ADOPTION = "adoption"  # of the user's uncommitted changes
    HANDOVER = "handover"  # from another machine


class Snapshot(Identified):
    __tablename__ = "snapshots"
    __table_args__ = (UniqueConstraint("worktree_id", "number"),)

    worktree_id: Mapped[str] = mapped_column(ForeignKey("worktrees.id"))
    #: Orders a worktree's snapshots, whatever the clock did.
    number: Mapped[int]
    commit: Mapped[str]
    tree: Mapped[str]
    #: The worktree's HEAD at the time, which is the commit's parent.
    head: Mapped[str | None]
    reason: Mapped[Reason]
    uncommitted: Mapped[int]
    omitted: Mapped[dict[str, str]]
    #: Something was destroyed on the strength of it, or it has a file's last copy, so
    #: thinning never takes it.
    pinned: Mapped[bool] = mapped_column(default=False)
    #: Its task was finished with these files when a rewind took them away.
    finish: Mapped[dict[str, Any] | None]
    created_at: Mapped[datetime]

    @property
    def ref(self) -> str:
        return f"refs/dalang/snapshots/{self.worktree_id}/{self.id}"


class SnapshotRequest(Base):
    __tablename__ = "snapshot_requests"

    worktree_id: Mapped[str] = mapped_column(ForeignKey("worktrees.id"), primary_key=True)
    reason: Mapped[Reason]
    #: New with each request, so that one which comes during a snapshot is not lost.
    nonce: Mapped[str]


class Rewind(Base):
    """A rewind that was asked for and is not over."""

    __tablename__ = "rewinds"

    worktree_id: Mapped[str] = mapped_column(ForeignKey("worktrees.id"), primary_key=True)
    snapshot_id: Mapped[str] = mapped_column(ForeignKey("snapshots.id"))
    #: The snapshot that undoes it. Stored before any file changes.
    undo_id: Mapped[str | None] = mapped_column(ForeignKey("snapshots.id"))
    #: It found its task finished.
    reopened: Mapped[bool] = mapped_column(default=False, server_default=false())
