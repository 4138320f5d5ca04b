from typing import ClassVar

from pydantic import Field

from dalang.core.settings import Section, Settings


class JobseekerSettings(Section):
    table: ClassVar[str] = "jobseeker"

    enabled: bool = Field(
        True,
        description="Whether the assistant is a job seeker's. Off leaves the chat, files and "
        "screen.",
    )


def is_on(settings: Settings) -> bool:
    return settings.of(JobseekerSettings).enabled
