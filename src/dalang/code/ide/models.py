from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.base.projects.api import Project, project_key
from dalang.core.tables import Identified
from dalang.runs.runs.api import Run


class OperationKind(StrEnum):
    MERGE = "merge"
    REBASE = "rebase"
    PULL = "pull"
    DROP = "drop"


class OperationState(StrEnum):
    RUNNING = "running"
    CONFLICT = "conflict"
    RESOLVING = "resolving"
    BLOCKED = "blocked"
    DONE = "done"
    FAILED = "failed"
    ABORTED = "aborted"


ENDED = (OperationState.DONE, OperationState.FAILED, OperationState.ABORTED)


class Operation(Identified):
    """A merge, rebase, pull or dropped commit. Its branch moves only in the last step."""

    __tablename__ = "git_operations"

    project_id: Mapped[str] = project_key()
    kind: Mapped[OperationKind]
    title: Mapped[str]
    branch: Mapped[str]
    before: Mapped[str]
    #: The commit to merge, rebase onto or drop. A pull learns it by fetching.
    other: Mapped[str | None]
    #: The result, once there is one.
    after: Mapped[str | None]
    copy_ref: Mapped[str | None]
    state: Mapped[OperationState] = mapped_column(index=True)
    reason: Mapped[str | None]
    #: The files of the conflict at which its worktree has stopped.
    conflicts: Mapped[list[str]] = mapped_column(default=list)
    #: Only a conflict gets a lasting worktree. None again once that has gone.
    worktree_id: Mapped[str | None] = mapped_column(ForeignKey("worktrees.id"), index=True)
    run_id: Mapped[str | None] = mapped_column(
        ForeignKey("runs.id", ondelete="SET NULL"), index=True
    )
    #: A further conflict goes to the same agent.
    with_agent: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime]

    project: Mapped[Project] = relationship(lazy="joined")
    run: Mapped[Run | None] = relationship(lazy="joined")

    @property
    def rewrites(self) -> bool:
        return self.kind in (OperationKind.REBASE, OperationKind.DROP)
