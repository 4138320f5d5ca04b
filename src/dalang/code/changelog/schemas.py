from datetime import date, datetime
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from dalang.code.changelog.models import EntrySource
from dalang.core.validation import ONE_LINE, TEXT, Input, Output, Revision

LONGEST_BODY = 200_000
Day = Annotated[date, Field(ge=date(1971, 1, 1), le=date(9000, 1, 1))]


class _NewEntry(Input):
    title: Annotated[str, Field(max_length=200), ONE_LINE] | None = Field(
        None, description="Default: the version, or the dates."
    )


class FromTasks(_NewEntry):
    """The tasks that landed on these days, both included."""

    source: Literal["tasks"]
    since: Day
    until: Day
    timezone: ZoneInfo | None = Field(
        None, description="Whose days they are, such as `Asia/Jakarta`. Default: the server's."
    )


class FromCommits(_NewEntry):
    """The commits that `end` has and `start` has not."""

    source: Literal["commits"]
    start: Revision
    end: Revision = "HEAD"


class FromVersion(_NewEntry):
    """The commits of a tag since the nearest tag among its ancestors."""

    source: Literal["version"]
    tag: Revision


NewEntry = Annotated[FromTasks | FromCommits | FromVersion, Field(discriminator="source")]


class EntryChange(Input):
    """What is left out stays."""

    title: Annotated[str, Field(max_length=200), ONE_LINE] | None = None
    body: Annotated[str, Field(max_length=LONGEST_BODY, pattern=r"\S"), TEXT] | None = Field(
        None, description="Markdown, stored as you write it."
    )


class EntryOut(Output):
    id: str
    project_id: str
    source: EntrySource
    title: str
    scope: str
    writing: bool
    body: str = Field(description="Markdown. Empty while it is being written.")
    fallback: bool
    warning: str | None
    created_at: datetime


class Inputs(Output):
    """What an entry could be written from."""

    done_tasks: int = Field(description="Those that landed, or were done elsewhere.")
    tags: list[str] = Field(description="The newest first, 200 at most.")
    reasons: dict[EntrySource, str] = Field(
        description="For each source that has nothing to offer, why."
    )
