"""The `[summary]` table."""

from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field

from dalang.core.schedules import checked_schedule
from dalang.core.settings import Section


class SummarySettings(Section):
    table: ClassVar[str] = "summary"

    at: Annotated[str, AfterValidator(lambda typed: typed and checked_schedule(typed))] = Field(
        "08:00",
        description="When to be told what automation did since the last time: a time, or cron "
        "fields. Or empty.",
    )
