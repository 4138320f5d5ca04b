"""The `[recovery]` table."""

from typing import ClassVar

from pydantic import Field

from dalang.core.settings import Section


class RecoverySettings(Section):
    table: ClassVar[str] = "recovery"

    enabled: bool = Field(True, description="Whether interrupted runs restart by themselves.")
    max_restarts: int = Field(
        5,
        ge=0,
        le=1000,
        description="A run that needs more restarts than this within ten minutes is left failed.",
    )
    first_delay: float = Field(
        1,
        ge=0,
        le=60,
        description="Seconds before a run's second restart. It doubles with each further one, up "
        "to 60.",
    )
