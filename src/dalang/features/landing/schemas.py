from datetime import datetime

from dalang.core.validation import Output
from dalang.features.tasks.schemas import LandingSummary


class LandingOut(LandingSummary):
    project_id: str
    task_id: str
    title: str
    target: str
    files: list[str]
    source: str | None
    verify: str | None
    requested_by: str
    requested_at: datetime
    ended_at: datetime | None


class LandingLog(Output):
    landing_id: str
    text: str
    """The output of its setup and verify commands; the last 1 MiB."""
