from datetime import datetime

from pydantic import Field

from dalang.core.validation import Output


class LostRefOut(Output):
    """A branch, tag or stash entry of the user's that went while an agent was at work."""

    id: str
    project_id: str
    task_id: str | None
    ref: str
    tip: str
    title: str
    in_inbox: bool = Field(description="False if its work is elsewhere too, or it was dismissed.")
    noticed_at: datetime


class RestoredRef(Output):
    ref: str = Field(description="A name beside its own, if that is in use again.")
    tip: str
