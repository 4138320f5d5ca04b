"""The `[crew]` table."""

from typing import ClassVar

from pydantic import Field

from dalang.core.settings import Section


class CrewSettings(Section):
    table: ClassVar[str] = "crew"

    idle_minutes: float = Field(
        20,
        ge=0,
        le=10_000,
        description="An idle specialist's process is ended after this long, until mail comes. 0: "
        "never.",
    )
    refresh_at_percent: float = Field(
        70,
        ge=0,
        le=100,
        description="A specialist whose context is this full saves its document and starts fresh. "
        "0: never.",
    )
