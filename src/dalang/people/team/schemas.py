import re
from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from dalang.base.accounts.api import Email
from dalang.core.validation import ANY_CASE, ONE_LINE, TEXT, Input, Output
from dalang.people.team.models import Column
from dalang.work.tasks.api import Priority, TaskProgress, Title

CARDS_IN_A_COLUMN = 200


def _plain_day(value: object) -> object:
    """A moment is refused: which day it falls on depends on a time zone."""
    is_day = isinstance(value, str) and re.fullmatch(r"(19|2\d)\d\d-\d\d-\d\d", value)
    if not is_day and type(value) is not date:
        raise ValueError("must be a day from 1900 to 2999, written as 2027-01-31")
    return value


Day = Annotated[date, BeforeValidator(_plain_day)]
Name = Annotated[str, Field(max_length=100), ONE_LINE]
ProjectName = Annotated[str, Field(max_length=4096), ONE_LINE]
Scale = Literal["day", "week", "month"]


class NewMember(Input):
    email: Email
    name: Name | None = Field(None, description="Default: the email, up to its at sign.")


class MemberChange(Input):
    name: Name | None = None
    email: Email | None = Field(
        None, description="It cannot change: any but the member's own is refused."
    )


class MemberOut(Output):
    email: str
    name: str
    cards: int


class CardChange(Input):
    """What is left out stays as it is. Null empties any of the last four."""

    title: Title | None = None
    body: Annotated[str, Field(max_length=20_000), TEXT] | None = None
    project: ProjectName | None = None
    assignee: Email | None = None
    start_date: Day | None = None
    due_date: Day | None = None


class NewCard(CardChange):
    title: Title
    column: Annotated[Column, ANY_CASE] = Column.BACKLOG


class CardMove(Input):
    column: Annotated[Column, ANY_CASE]
    after: Annotated[str, Field(max_length=100), ONE_LINE] | None = Field(
        None,
        description="The card that it comes beneath. Without one, or if that has left the column: "
        "the top.",
    )


class CardEscalation(Input):
    flow: Annotated[Literal["feature", "bug", "audit"], ANY_CASE] = "feature"
    priority: Annotated[Priority, ANY_CASE] = Priority.MEDIUM
    project: ProjectName | None = Field(
        None, description="Moves the card there. A card that has no project needs it."
    )


class BoardFilter(Input):
    project: ProjectName | None = None
    assignee: Email | None = None
    q: Annotated[str, Field(max_length=200), TEXT] | None = Field(
        None, description="Words, or parts of words, of the title, text or id."
    )


class CardFilter(BoardFilter):
    column: Annotated[Column, ANY_CASE] | None = None
    limit: int = Field(CARDS_IN_A_COLUMN, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=10**9)


class TimelineFilter(BoardFilter):
    scale: Scale | None = Field(None, description="Default: the finest that holds every card.")
    start: Day | None = Field(None, description="The window begins with this day's tick.")
    today: Day | None = Field(
        None, description="A window that cannot hold every card lies around it. Default: in UTC."
    )


class CardOut(Output):
    id: str
    title: str
    column: Column
    project_id: str | None
    assignee: str | None
    start_date: date | None
    due_date: date | None
    task: TaskProgress | None


class CardDetail(CardOut):
    body: str
    author: str
    created_at: datetime
    updated_at: datetime


class BoardColumn(Output):
    column: Column
    cards: list[CardOut] = Field(description="The first 200.")
    total: int


class DaySpan(Output):
    first: date
    last: date = Field(description="Inclusive.")
    reversed: bool = Field(description="A card is due before it starts.")


class TimelineBar(DaySpan):
    card: CardOut


class TimelineRow(Output):
    project_id: str | None = Field(description="Null for the cards that have no project.")
    span: DaySpan | None = Field(
        description="Of all its dated cards, those outside the window too."
    )


class TeamTimeline(Output):
    scale: Scale
    ticks: list[date] = Field(
        description="The first day of each of at most 120 days, weeks or months. Empty if no card "
        "has a date."
    )
    last: date | None = Field(description="The window's last day.")
    bars: list[TimelineBar]
    outside: list[TimelineBar]
    unscheduled: list[CardOut]
    rows: list[TimelineRow]
    left_out: int = Field(
        description="Cards beyond the first 200 of their column. With any, a row's span may be "
        "short."
    )
