from datetime import datetime
from typing import Literal

from pydantic import Field

from dalang.core.validation import Output
from dalang.work.tasks.api import TaskOut

Need = Literal[
    "question",
    "failed",
    "idle",
    "paused",
    "refused",
    "review",
    "pick",
    "blocked",
    "unapproved",
    "restore",
]


class Call(Output):
    need: Need
    project_id: str
    task_id: str | None
    run_id: str | None
    title: str
    detail: str
    since: datetime
    lost_ref_id: str | None = Field(None, description="What `restore` is about.")
    holds_up: int = Field(
        0, description="Tasks that come after it, directly or not, and cannot start."
    )


class InboxEntry(Call):
    task: TaskOut | None = Field(description="Null for a question, and for `restore`.")
