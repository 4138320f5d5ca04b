from datetime import datetime
from typing import Literal

from dalang.core.validation import Output
from dalang.work.tasks.schemas import TaskOut
from dalang.work.usage.schemas import Cost

Need = Literal[
    "question", "failed", "idle", "paused", "refused", "review", "pick", "blocked", "unapproved"
]


class Landed(Output):
    task_id: str
    project_id: str
    title: str
    commit: str | None
    verified: bool
    flaky: bool
    at: datetime


class Call(Output):
    need: Need
    project_id: str
    task_id: str | None
    run_id: str | None
    title: str
    detail: str
    since: datetime
    holds_up: int = 0
    """Tasks that come after it, directly or not, and cannot start."""


class InboxEntry(Call):
    task: TaskOut | None
    """Null for a question."""


class Summary(Output):
    since: datetime
    headline: str
    landed: list[Landed]
    """Oldest first; the last 200."""
    landed_count: int
    cost: Cost
    """All that was spent in the period."""
    landed_cost: Cost
    """Of the tasks that landed, whenever it was spent."""
    needs_you: list[Call]
    """As things stand now, whenever it began. It is the inbox: 1,000 of each kind at most."""
    ready: list[Call]
    """Done, and not asked to land yet. The `need` of each is `review`."""
    decisions: int
    """That the lead made."""
    working: int
    backlog: int
