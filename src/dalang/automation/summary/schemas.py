from datetime import datetime

from pydantic import Field

from dalang.core.validation import Output
from dalang.work.inbox.api import Call
from dalang.work.usage.api import Cost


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
    landed: list[Landed] = Field(description="Oldest first; the last 200.")
    landed_count: int
    cost: Cost = Field(description="All that was spent in the period.")
    landed_cost: Cost = Field(description="Of the tasks that landed, whenever it was spent.")
    needs_you: list[Call] = Field(
        description="As things stand now, whenever it began. It is the inbox: 1,000 of each kind "
        "at most."
    )
    ready: list[Call] = Field(
        description="Done, and not asked to land yet. The `need` of each is `review`."
    )
    decisions: int = Field(description="That the lead made.")
    working: int
    backlog: int
