from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from dalang.connect.pulls.models import Kind, NoteState, PullState, Verdict
from dalang.core.validation import TEXT, Input, Output

CheckState = Literal["running", "passed", "failed", "skipped"]


class Check(Output):
    name: str
    state: CheckState
    url: str | None


class NoteOut(Output):
    id: str
    kind: Kind
    author: str = Field(description="The person, or the check.")
    place: str | None
    text: str
    url: str | None
    state: NoteState
    held_because: str | None
    created_at: datetime


class PullOut(Output):
    id: str
    project_id: str
    task_id: str
    title: str
    number: int
    url: str | None
    branch: str
    target: str
    state: PullState
    checks: list[Check]
    verdict: Verdict | None
    problem: str | None = Field(description="Why GitHub's latest news is missing.")
    holdup: str | None = Field(description="Why the notes that are due have not gone to the agent.")
    unsent: int = Field(description="The notes that are due or held.")
    created_at: datetime


class PullDetail(PullOut):
    notes: list[NoteOut]


class Forwarding(Input):
    note_ids: list[Annotated[str, Field(max_length=100), TEXT]] = Field(
        [], max_length=1000, description="Held notes to send. Those that are due go too."
    )


class PullBranch(Output):
    title: str
    branch: str = Field(description="As a task's `branch` takes it.")
