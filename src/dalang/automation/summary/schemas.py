from datetime import datetime

from dalang.core.validation import Output
from dalang.work.inbox.schemas import Call
from dalang.work.usage.schemas import Cost


class Landed(Output):
    task_id: str
    project_id: str
    title: str
    commit: str | None
    verified: bool
    flaky: bool
    at: datetime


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
