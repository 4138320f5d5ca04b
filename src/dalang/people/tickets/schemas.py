from datetime import datetime
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from dalang.base.prompts.api import visible
from dalang.core.validation import ANY_CASE, ONE_LINE, TEXT, Input, Output
from dalang.people.tickets.models import OnLanding, TicketKind, TicketState
from dalang.work.tasks.api import Priority, TaskProgress, Title

LONGEST_TITLE, LONGEST_TEXT = 200, 15_000

_VISIBLE = BeforeValidator(lambda text: visible(text) if isinstance(text, str) else text)
Reply = Annotated[str, Field(max_length=2000), TEXT]
SenderState = Literal["received", "accepted", "in_progress", "fixed", "resolved", "declined"]


class NewTicket(Input):
    kind: Annotated[TicketKind, ANY_CASE] = TicketKind.BUG
    title: Annotated[str, Field(max_length=LONGEST_TITLE), _VISIBLE, ONE_LINE]
    body: Annotated[str, Field(max_length=LONGEST_TEXT), _VISIBLE, TEXT] = ""
    sender: Annotated[str, Field(max_length=254), _VISIBLE, TEXT] = Field(
        "", description="How the team can reach them. Dalang itself writes to nobody."
    )


class HelpCenter(Output):
    name: str
    welcome: str
    longest_title: int = LONGEST_TITLE
    longest_text: int = LONGEST_TEXT
    most_files: int
    most_bytes: int = Field(description="Of all of a ticket's files together.")
    extensions: list[str]


class TicketReceipt(Output):
    number: int
    secret: str = Field(description="Shown this once.")
    status_url: str


class StatusRequest(Input):
    secret: Annotated[str, Field(max_length=100, repr=False), TEXT]
    seen: Annotated[str, Field(max_length=100), TEXT] | None = Field(
        None,
        description="The `version` that the caller has. The reply waits up to 25 seconds for "
        "another.",
    )


class TicketStatus(Output):
    """All that a sender is shown."""

    project: str
    number: int
    title: str
    body: str
    files: list[str]
    created_at: datetime
    state: SenderState
    is_duplicate: bool = Field(description="Then `state` is that of the earlier ticket.")
    reply: str
    version: str


class TicketFilter(Input):
    project: Annotated[str, Field(max_length=4096), ONE_LINE] | None = None
    state: Annotated[TicketState, ANY_CASE] | None = None
    q: Annotated[str, Field(max_length=200), TEXT] | None = Field(
        None, description="Words, or parts of words, of the name, title, text or sender."
    )
    limit: int = Field(200, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=10**9)


class TicketAcceptance(Input):
    flow: Annotated[TicketKind, ANY_CASE] | None = Field(
        None, description="Default: the ticket's kind."
    )
    priority: Annotated[Priority, ANY_CASE] = Priority.MEDIUM
    title: Title | None = Field(
        None,
        description="In your own words: the agent takes it as yours. Default: the ticket's name.",
    )
    notes: Annotated[str, Field(max_length=4000), TEXT] = Field(
        "", description="For the agent. The sender does not see them."
    )
    version: Annotated[str, Field(max_length=100), TEXT] | None = Field(
        None,
        description="Of the text that you read. It is refused if the ticket has another by now.",
    )


class TicketReply(Input):
    reply: Reply = Field("", description="Shown on the sender's status page.")


class TicketDuplicate(Input):
    of: Annotated[str, Field(max_length=100), ONE_LINE]


class TicketFile(Output):
    id: str
    name: str
    format: str
    size: int


class TicketOut(Output):
    id: str
    name: str = Field(description="Such as shop-12. It serves as an id.")
    project_id: str
    number: int
    state: TicketState
    kind: TicketKind
    title: str
    sender: str
    issue: int | None = Field(description="Its number on GitHub, if it came from there.")
    url: str | None
    original_id: str | None = Field(description="The ticket that it is a duplicate of.")
    task: TaskProgress | None
    problem: str | None = Field(description="Why GitHub could not be told of its fix.")
    created_at: datetime


class TicketDetail(TicketOut):
    body: str
    version: str
    reply: str
    decided_by: str | None
    attachments: list[TicketFile]
    duplicates: list[TicketOut]
    similar: list[TicketOut] = Field(
        description="While it is new: up to five of the project's latest 1,000 whose titles are "
        "much like its."
    )


class DeskChange(Input):
    help_center: bool | None = None
    welcome: Annotated[str, Field(max_length=2000), TEXT] | None = Field(
        None, description="Shown above the help center's form."
    )
    github_issues: bool | None = None
    label: Annotated[str, Field(max_length=200), TEXT] | None = Field(
        None, description="Only the issues with this label. Empty: all."
    )
    on_landing: Annotated[OnLanding, ANY_CASE] | None = Field(
        None, description="What an issue gets when its fix lands. `close` comments too."
    )
    autopilot: bool | None = Field(
        None, description="Autopilot makes tasks of new tickets. Each still waits for approval."
    )


class DeskOut(Output):
    project_id: str
    help_center: bool
    url: str | None = Field(
        description="The help center's address. Null while it is off, or the public origin is not "
        "served."
    )
    welcome: str
    github_issues: bool
    label: str
    on_landing: OnLanding
    autopilot: bool
    repository: str | None
    problem: str | None = Field(description="Why GitHub's issues could not be read.")
