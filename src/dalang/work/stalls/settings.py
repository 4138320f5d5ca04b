"""The `[stalls]` table."""

from typing import ClassVar

from pydantic import Field

from dalang.core.settings import Section


class StallSettings(Section):
    table: ClassVar[str] = "stalls"

    remind: bool = Field(
        True,
        description="Off: a task whose agent stops early, or asks in plain text, is left idle.",
    )
    background_minutes: float = Field(
        15,
        gt=0,
        le=1440,
        description="Background work is waited for this long, and as long again after its agent "
        "is told.",
    )
    first_retry_seconds: float = Field(
        15,
        ge=0,
        le=900,
        description="The wait after an overload or a network failure. It doubles each time, up to "
        "15 minutes.",
    )
    max_retries: int = Field(
        10, ge=0, le=100, description="After this many retries in a row, the run goes to the inbox."
    )
