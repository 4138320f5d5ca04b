from typing import Any

from pydantic import Field

from dalang.core.events import Event


class AssistantChanged(Event):
    type = "assistant.changed"
    user_id: str


class Announced(Event):
    """Something for a user's channel. The log notes that it happened, never what was said."""

    type = "assistant.announced"
    user_id: str
    publications: list[dict[str, Any]] = Field(exclude=True, repr=False)
    #: In the outbox, for Centrifugo.
    is_stored: bool = Field(exclude=True)


class DailyRunEnded(Event):
    type = "assistant.daily_run_ended"
    user_id: str
    error: str | None
