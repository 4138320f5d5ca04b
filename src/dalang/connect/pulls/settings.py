"""The `[pulls]` table."""

from typing import ClassVar

from pydantic import Field

from dalang.core.settings import Section


class PullSettings(Section):
    table: ClassVar[str] = "pulls"

    poll_seconds: float = Field(
        60, ge=1, le=86_400, description="How often GitHub is asked about each open pull request."
    )
    max_rounds: int = Field(
        5,
        ge=0,
        le=100,
        description="How often one pull request may set its agent to work by itself. 0: you send "
        "everything.",
    )
    draft: bool = Field(False, description="Open pull requests as drafts.")
