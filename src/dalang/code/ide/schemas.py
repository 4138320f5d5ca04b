from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from dalang.code.ide.models import OperationKind, OperationState
from dalang.core.validation import ANY_CASE, TEXT, BranchName, Input, Output, Revision
from dalang.work.tasks.api import DiffOut

MOST_AT_ONCE = 1000
FilePath = Annotated[str, Field(max_length=4096)]
RefKind = Literal["branch", "remote", "tag", "head"]
EntryKind = Literal["folder", "file", "link"]


class FolderEntry(Output):
    name: str
    kind: EntryKind
    changed: bool = Field(description="It, or something in it, differs from the last commit.")


class Folder(Output):
    path: str
    entries: list[FolderEntry] = Field(description="Folders first. Ignored files are left out.")
    total: int = Field(description="More than `entries` holds when the list was cut.")


class FileOut(Output):
    path: str
    size: int
    text: str | None
    notice: str | None = Field(description="Why there is no text.")


class RefOut(Output):
    name: str
    kind: RefKind = Field(description="`head` is a HEAD that is on no branch.")
    current: bool


class CommitOut(Output):
    id: str
    parents: list[str]
    author: str
    time: datetime
    subject: str
    refs: list[RefOut]


class GraphPage(Output):
    commits: list[CommitOut]
    has_more: bool


class CommitDetail(CommitOut):
    body: str
    changes: DiffOut = Field(description="Against its first parent.")


class Lock(StrEnum):
    CURRENT = "current"
    BASE = "base"
    WORKTREE = "worktree"
    TASK = "task"
    RUN = "run"


class BranchSide(Output):
    commit: str
    merged: bool


class BranchOut(Output):
    name: str
    local: BranchSide | None
    remote: BranchSide | None = Field(description="On origin, as of the last fetch.")
    subject: str
    time: datetime
    locks: list[Lock] = Field(description="A branch with any of these is not deleted.")
    task_id: str | None


class Branches(Output):
    base: str | None
    current: str | None
    has_origin: bool
    branches: list[BranchOut]


class BranchDeletion(Input):
    names: Annotated[list[BranchName], Field(min_length=1, max_length=MOST_AT_ONCE)]
    scope: Annotated[Literal["local", "remote", "both"], ANY_CASE] = Field(
        "local", description="Narrowed, for each branch, to the sides on which it is merged."
    )
    base: BranchName | None = None


class BranchResult(Output):
    name: str
    deleted: list[Literal["local", "remote"]]
    problem: str | None = None
    copy_ref: str | None = Field(
        None, description="The ref that keeps the commits of a branch that was not merged."
    )


class WorktreeOut(Output):
    path: str
    id: str | None = Field(None, description="Of one that Dalang made and knows.")
    kind: Literal["checkout", "dalang", "outside", "unknown"] = Field(
        description="`outside` is one that you made yourself; `unknown`, a folder in the home "
        "with no record."
    )
    branch: str | None
    task_id: str | None = None
    title: str | None = None
    run_id: str | None = None
    orphan: bool = Field(
        False,
        description="No terminal is open in it, and its run was interrupted or it has no record.",
    )
    deletable: bool = False
    warnings: list[str] = Field(default_factory=list)


class WorktreeStats(Output):
    path: str
    changed_files: int | None
    commits_at_risk: int | None = Field(
        description="Commits that no other branch or tag has. None, here and above: git could not "
        "say."
    )


class WorktreeDeletion(Input):
    paths: Annotated[list[Annotated[FilePath, TEXT]], Field(min_length=1, max_length=MOST_AT_ONCE)]
    delete_branch: bool = False


class WorktreeResult(Output):
    path: str
    removed: bool
    problem: str | None = None
    archive: str | None = Field(
        None, description="Where its files are, if no snapshot could hold them."
    )
    branch: BranchResult | None = None


class NewOperation(Input):
    kind: Annotated[OperationKind, ANY_CASE]
    branch: BranchName | None = Field(
        None, description="The local branch that changes. Default: the one that is checked out."
    )
    revision: Revision | None = Field(
        None, description="What to merge, rebase onto, or drop. A pull takes none."
    )


class OperationOut(Output):
    id: str
    project_id: str
    kind: OperationKind
    title: str
    branch: str
    state: OperationState
    reason: str | None
    conflicts: list[str]
    before: str
    after: str | None
    copy_ref: str | None = Field(
        description="The ref that keeps the branch as it was, if it was rewritten."
    )
    worktree_id: str | None
    worktree: str | None = Field(None, description="The folder in which its conflict waits.")
    run_id: str | None
    created_at: datetime
