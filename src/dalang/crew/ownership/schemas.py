from datetime import datetime

from pydantic import Field

from dalang.core.validation import Input, Output
from dalang.crew.names import Prefix
from dalang.crew.ownership.globs import Glob


class NewApproval(Input):
    prefix: Prefix = Field(description="The specialist who may make the change.")
    paths: list[Glob] = Field(
        min_length=1, max_length=100, description="Files or globs. Only those that are yours count."
    )


class ApprovalOut(Output):
    prefix: str
    glob: str
    approver: str
    created_at: datetime


class PathOwners(Output):
    path: str
    owners: list[str] = Field(description="More than one if their globs are equally specific.")


class OwnerOut(Output):
    prefix: str
    globs: list[str]
    files: int
    in_crew: bool


class FolderOut(Output):
    path: str
    is_file: bool
    files: int
    owners: dict[str, int] = Field(
        description="How many of its files each has. The rest are unowned or ambiguous."
    )


class OwnershipMap(Output):
    project_id: str
    problem: str | None = Field(
        description="Why the file cannot be read. Its last good version is then in use."
    )
    owners: list[OwnerOut]
    folder: str
    entries: list[FolderOut] = Field(
        description="What is directly in `folder`. This and the two lists below hold 500 at most."
    )
    unowned: list[str]
    unowned_count: int
    ambiguous: list[PathOwners]
    ambiguous_count: int
    approvals: list[ApprovalOut]
