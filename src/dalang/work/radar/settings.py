"""The `[radar]` table."""

from typing import ClassVar

from pydantic import Field

from dalang.core.settings import Section


class RadarSettings(Section):
    table: ClassVar[str] = "radar"

    tell_agents: bool = Field(
        True,
        description="Tell a working agent, once, that its work conflicts with another task's or "
        "the target.",
    )
    hold_tasks: bool = Field(
        True,
        description="Keep autopilot from starting a task that is known to collide with one at "
        "work.",
    )
