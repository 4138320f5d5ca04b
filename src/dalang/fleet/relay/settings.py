"""The `[relay]` table."""

from typing import ClassVar

from pydantic import Field

from dalang.core.settings import Section


class RelaySettings(Section):
    table: ClassVar[str] = "relay"
    login_only: ClassVar[bool] = True

    keep_log_days: int = Field(
        14,
        ge=1,
        le=3650,
        description="Days for which the server logs that were collected from other machines are "
        "kept.",
    )
