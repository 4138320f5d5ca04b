from datetime import datetime
from typing import Annotated

from pydantic import Field

from dalang.core.validation import ONE_LINE, Input, Output
from dalang.runs.runs.api import AgentName
from dalang.work.snapshots.models import Reason
from dalang.work.tasks.api import Prose, Title

SnapshotName = Annotated[str, Field(max_length=64), ONE_LINE]


class SnapshotOut(Output):
    id: str
    commit: str
    head: str | None
    reason: Reason
    uncommitted: int = Field(description="How many files differed from `head`.")
    omitted: dict[str, str] = Field(
        description="Files that it does not hold as they were, each with the reason."
    )
    created_at: datetime


class RewindTo(Input):
    snapshot: SnapshotName = Field(
        description="Its id or its commit, or a unique prefix of either."
    )


class Rewound(SnapshotOut):
    """The snapshot that the worktree now matches."""

    undo_id: str = Field(description="Rewind to this one to undo it.")


class Fork(Input):
    snapshot: SnapshotName | None = Field(None, description="Default: the newest.")
    title: Title | None = None
    body: Prose | None = None
    agent: AgentName | None = None
