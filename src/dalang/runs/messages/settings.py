"""The `[messages]` table."""

from typing import ClassVar

from pydantic import Field

from dalang.core.settings import Section


class MessageSettings(Section):
    table: ClassVar[str] = "messages"

    max_exchange: int = Field(
        20,
        ge=1,
        le=1000,
        description="Two agents may send each other this many messages with no person's word and "
        "no quiet hour.",
    )
