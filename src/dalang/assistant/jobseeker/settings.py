from typing import ClassVar

from dalang.core.settings import Section, Settings


class JobseekerSettings(Section):
    table: ClassVar[str] = "jobseeker"

    enabled: bool = True
    """Whether the assistant is a job seeker's. Off leaves the chat, files and screen."""


def is_on(settings: Settings) -> bool:
    return settings.of(JobseekerSettings).enabled
