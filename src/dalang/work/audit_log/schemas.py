from typing import Annotated

from pydantic import Field

from dalang.core.events import LoggedEvent
from dalang.core.validation import TEXT, Input

Words = Annotated[str, Field(max_length=300), TEXT]


class AuditFilter(Input):
    who: Words | None = Field(None, description="Part of an email, or of a token's name or id.")
    type: Words | None = Field(None, description="An event's type, or its subject, such as task.")
    project: Words | None = None
    task: Words | None = None
    days: float | None = Field(None, gt=0, le=36500, description="Only as far back as this.")
    limit: int = Field(200, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=10**9)


class AuditEntry(LoggedEvent):
    via: str = Field(description="The token or session that was used, or a stranger's address.")
