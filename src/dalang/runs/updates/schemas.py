from datetime import datetime

from pydantic import Field

from dalang.core.validation import Input, Output


class UpdateOutcome(Output):
    ok: bool
    old_version: str
    new_version: str | None
    reason: str | None
    time: datetime


class UpdateStatus(Output):
    current: str
    latest: str | None
    source: str | None = Field(description="What Dalang was installed from.")
    available: bool
    problem: str | None = Field(
        description="Why the source cannot be compared, or its version not be installed."
    )
    supervised: bool = Field(description="Whether this server can update itself.")
    live_runs: int
    last: UpdateOutcome | None


class UpdateRequest(Input):
    confirm: bool = False
