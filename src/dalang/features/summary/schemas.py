from datetime import datetime
from typing import Literal

from dalang.core.validation import Output
from dalang.features.usage.schemas import Cost

Need = Literal["question", "failed", "idle", "paused", "refused", "review", "pick", "blocked"]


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
    holds_up: int = 0
    """Tasks that come after it, directly or not, and cannot start."""


class Summary(Output):
    since: datetime
    headline: str
    landed: list[Landed]
    """Oldest first; the last 200."""
    landed_count: int
    cost: Cost
    needs_you: list[Call]
    """As things stand now, whenever it began. 200 of each kind at most."""
    decisions: int
    """That the lead made."""
    working: int
    backlog: int
