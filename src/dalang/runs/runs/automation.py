"""The one switch that stops everything which Dalang would begin by itself."""

from typing import ClassVar

from pydantic import Field

from dalang.core.settings import Section, Settings


class AutomationSettings(Section):
    table: ClassVar[str] = "automation"

    paused: bool = Field(
        False,
        description="Stops autopilot, cron, the lead, auto-merge, repairs and resumes after a "
        "usage limit.",
    )


def paused(settings: Settings) -> str | None:
    """Why nothing may happen by itself. A `SettingChanged` event says when to look again."""
    if problem := settings.problem():  # the unreadable part may be this very switch
        return problem.message
    if settings.of(AutomationSettings).paused:
        return "All automation is paused. To go on: dalang autopilot resume"
    return None
