from datetime import datetime

from pydantic import Field

from dalang.base.notifications.models import Level
from dalang.core.validation import Input, Output


class NotificationOut(Output):
    id: str
    level: Level
    title: str
    body: str
    project_id: str | None
    task_id: str | None
    run_id: str | None
    created_at: datetime
    read_at: datetime | None


class MarkRead(Input):
    ids: list[str] | None = Field(None, max_length=1000, description="Null marks them all.")
