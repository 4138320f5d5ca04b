"""The models whose names begin with `Client` are the allowlist: a client gets no other field."""

from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from dalang.base.prompts.api import visible
from dalang.core.validation import ANY_CASE, ONE_LINE, TEXT, Input, Output
from dalang.people.portal.models import ChatKind, DraftState, ExchangeState
from dalang.people.portal.settings import MOST_CHATS
from dalang.work.tasks.api import Prose, Title

LONGEST_MESSAGE = 4000
Progress = Literal["planned", "in_progress", "done"]
Monthly = Annotated[int, Field(ge=0, le=MOST_CHATS)]


def _worded(text: str) -> str:
    if not (shown := visible(text).strip()):
        raise ValueError("must not be empty")
    return shown


class NewPortalMessage(Input):
    text: Annotated[str, Field(max_length=LONGEST_MESSAGE), TEXT, AfterValidator(_worded)]


class NewPortalChat(NewPortalMessage):
    kind: Annotated[ChatKind, ANY_CASE]


class ClientQuota(Output):
    kind: ChatKind
    used: int
    limit: int
    renews_on: date


class ClientProject(Output):
    id: str
    name: str
    planned: int
    in_progress: int
    done: int
    quotas: list[ClientQuota]


class ClientWork(Output):
    title: str | None = Field(description="Null where it is only for programmers to read.")
    status: Progress
    done_at: datetime | None


class ClientRelease(Output):
    title: str | None
    body: str = Field(description="Markdown.")
    html: str
    created_at: datetime


class ClientExchange(Output):
    message: str | None = Field(description="Null where the client asked for the draft.")
    state: ExchangeState
    reply: str = Field(description="Markdown. If it was refused or failed, the server's own words.")
    html: str
    created_at: datetime


class ClientDraft(Output):
    title: str
    body: str
    html: str
    state: DraftState


class ClientChatRow(Output):
    id: str
    project_id: str
    kind: ChatKind
    title: str
    draft_state: DraftState | None
    updated_at: datetime


class ClientChat(ClientChatRow):
    exchanges: list[ClientExchange]
    messages_left: int
    draft: ClientDraft | None


class ClientSignal(Output):
    """All that the portal's event stream says: what to read again."""

    changed: Literal["projects", "progress", "changelog", "chats"]


class NewPortalGrant(Input):
    user: Annotated[str, Field(max_length=254), ONE_LINE] = Field(description="A client's email.")


class PortalTermsChange(Input):
    """What is left out stays."""

    documents: (
        Annotated[list[Annotated[str, Field(max_length=1000), ONE_LINE]], Field(max_length=100)]
        | None
    ) = Field(
        None, description="Markdown files and folders of the base branch that chats may read."
    )
    brainstorms: Monthly | None = Field(
        None, description="A month. Null: the number in the settings."
    )
    asks: Monthly | None = None


class PortalProject(Output):
    project_id: str
    name: str
    clients: list[str]
    documents: list[str]
    brainstorms: int | None
    asks: int | None
    quotas: list[ClientQuota]


class PortalStatus(Output):
    url: str = Field(description="Where clients sign in.")
    problem: str | None = Field(description="Why nobody can chat.")
    sandboxed: bool


class PortalDocument(Output):
    name: str
    text: str


class PortalChatRow(ClientChatRow):
    email: str
    month: str
    task_id: str | None = Field(description="The PRD job that its draft became.")


class PortalExchange(ClientExchange):
    cause: str | None
    withheld: str | None


class PortalChat(PortalChatRow):
    exchanges: list[PortalExchange]
    draft: ClientDraft | None


class DraftAcceptance(Input):
    title: Title | None = Field(
        None,
        description="Of the job; it names the PRD's file. By default, none of the client's words "
        "are in it.",
    )
    notes: Prose = Field("", description="Your own words to the agent.")
