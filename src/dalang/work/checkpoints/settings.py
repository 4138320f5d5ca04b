"""The `[checkpoints]` table."""

from typing import ClassVar

from pydantic import Field

from dalang.core.settings import Section


class CheckpointSettings(Section):
    table: ClassVar[str] = "checkpoints"

    pause_timeout: float = Field(
        120,
        ge=0,
        le=3600,
        description="Seconds that a paused agent has to write its checkpoint before its process "
        "is ended.",
    )
