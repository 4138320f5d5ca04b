"""The `[landing]` table."""

from typing import ClassVar

from pydantic import Field

from dalang.core.settings import Section


class LandingSettings(Section):
    table: ClassVar[str] = "landing"

    commit_timeout: float = Field(20, gt=0, le=3600)
    """Seconds that git may take to write the merge commit, which includes signing it."""
