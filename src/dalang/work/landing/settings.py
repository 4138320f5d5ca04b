"""The `[landing]` table."""

from typing import ClassVar

from pydantic import Field

from dalang.core.settings import Section


class LandingSettings(Section):
    table: ClassVar[str] = "landing"

    commit_timeout: float = Field(
        20,
        gt=0,
        le=3600,
        description="Seconds that git may take to write the merge commit, which includes signing "
        "it.",
    )
    batch_size: int = Field(
        32,
        ge=1,
        le=1000,
        description="Waiting tasks that are verified together, at most. 1 verifies each alone.",
    )
    retry_red: bool = Field(
        True,
        description="Verify a red task once more before refusing it. If it passes, it is flaky.",
    )
    remote_timeout: float = Field(
        300, gt=0, le=86_400, description="Seconds for a fetch from origin, or a push to it."
    )
