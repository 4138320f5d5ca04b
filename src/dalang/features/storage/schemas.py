from typing import Annotated

from pydantic import Field

from dalang.core.validation import TEXT, Input, Output


class WorktreeUse(Output):
    path: str
    bytes: int
    project_id: str
    task_id: str | None
    title: str
    removable: bool
    """Whether a clean-up would take it."""
    removing: bool
    note: str | None
    """Why it stays."""
    can_archive: bool
    """No snapshot can hold all of it, so only archiving removes it."""


class Orphan(Output):
    """A folder among the worktrees that no task owns. A clean-up never takes it."""

    path: str
    bytes: int


class StorageReport(Output):
    worktrees: list[WorktreeUse]
    orphans: list[Orphan]
    trash: list[str]
    """Entries that wait to be deleted."""
    totals: dict[str, int]
    """Bytes on disk for each part of the home."""


class CleanUp(Output):
    removing: list[str]
    """The worktrees that go now, each after a snapshot."""
    thinned_snapshots: int


class ArchiveRequest(Input):
    path: Annotated[str, Field(max_length=4096), TEXT]
    """An orphan, or a worktree that was kept."""


class Archived(Output):
    path: str
    archive: str
