from datetime import datetime

from pydantic import Field

from dalang.core.validation import Output


class Party(Output):
    id: str
    title: str
    at_work: bool
    told: bool = Field(description="Its agent was sent a message about this conflict.")


class OverlapOut(Output):
    id: str
    project_id: str
    task: Party
    other: Party | None = Field(
        description="Null if it is the target that has changed the same files."
    )
    target: str
    files: list[str] = Field(description="What both change; the first 100.")
    file_count: int
    conflicts: list[str] = Field(description="What git could not merge; the first 100.")
    conflict_count: int
    since: datetime
