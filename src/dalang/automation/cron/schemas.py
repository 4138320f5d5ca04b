from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, Field

from dalang.automation.cron.models import FiringState
from dalang.base.accounts.api import MadeOut
from dalang.core.schedules import checked_schedule
from dalang.core.time_zones import Zone
from dalang.core.validation import ANY_CASE, ONE_LINE, Output
from dalang.runs.runs.api import ModelChoice
from dalang.work.tasks.api import Flow, Prose, Title

Schedule = Annotated[str, Field(max_length=200), ONE_LINE, AfterValidator(checked_schedule)]
#: What a job hands on to each of its tasks.
TASK_FIELDS = {"body", "flow", "agent", "model", "effort"}


class CronChange(ModelChoice):
    title: Title | None = None
    schedule: Schedule | None = Field(
        None, description="A time of day such as `02:30`, or five cron fields."
    )
    timezone: Zone | None = Field(None, description="Default: the server's.")
    body: Prose | None = None
    flow: Annotated[Flow, ANY_CASE] | None = None
    land: bool | None = Field(
        None, description="Queue each task when its agent finishes it. This needs `verify`."
    )
    enabled: bool | None = Field(
        None,
        description="Any change but switching it off makes you its maker, and so takes over a "
        "stopped job.",
    )


class NewCron(CronChange):
    project: Annotated[str, Field(max_length=4096), ONE_LINE]
    title: Title
    schedule: Schedule = Field(description="A time of day such as `02:30`, or five cron fields.")


class FiringOut(Output):
    id: str
    job_id: str
    due_at: datetime
    state: FiringState
    note: str | None
    task_id: str | None


class CronOut(MadeOut):
    id: str
    project_id: str
    title: str
    schedule: str
    timezone: str
    body: str = ""
    flow: Flow = Flow.QUICK
    agent: str | None = None
    model: str | None = None
    effort: str | None = None
    land: bool
    enabled: bool
    next_at: datetime | None = Field(description="Null while it is off or `stopped`.")
    last: FiringOut | None
