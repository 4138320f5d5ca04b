from datetime import datetime
from typing import Annotated

from pydantic import Field, StringConstraints

from dalang.connect.telegram.models import SendState
from dalang.connect.telegram.settings import ChatId, UserId
from dalang.core.settings import Origin
from dalang.core.tables import new_id
from dalang.core.validation import ONE_LINE, TEXT, Input, Output
from dalang.runs.runs.api import RunStatus

_Secret = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]


class TelegramChange(Input):
    """A field that is left out stays as it is; an empty token is forgotten."""

    bot_token: _Secret | None = Field(None, repr=False)
    agent_token: _Secret | None = Field(
        None,
        repr=False,
        description="A token with capabilities, which is all that the operator can act with.",
    )
    allowed_user_ids: list[UserId] | None = Field(None, max_length=50)
    chat_id: ChatId | None = None


class TelegramChat(Output):
    id: int
    run_id: str | None
    status: RunStatus | None
    memory: str
    summary: str


class TelegramUndelivered(Output):
    chat_id: int
    text: str
    state: SendState
    problem: str | None
    created_at: datetime


class TelegramStranger(Output):
    id: int
    name: str


class TelegramOut(Output):
    bot_token: Origin | None = Field(description="Where it comes from.")
    agent_token: Origin | None
    allowed_user_ids: list[int]
    chat_id: int
    bot_name: str | None = Field(description="Once it is connected.")
    problem: str | None
    warning: str | None
    stranger: TelegramStranger | None = Field(
        description="Who last wrote to the bot without being allowed to."
    )
    chats: list[TelegramChat]
    undelivered: list[TelegramUndelivered] = Field(
        description="The last ten that failed, or may not have arrived."
    )


class TelegramTested(Output):
    bot_name: str
    sent_to: list[int]


class OperatorReply(Input):
    text: Annotated[str, Field(max_length=40_000), TEXT] = Field(
        description="Plain text, with no markup."
    )
    choices: list[Annotated[str, Field(min_length=1, max_length=60), ONE_LINE]] = Field(
        [],
        max_length=10,
        description="Buttons, for a decision. The one that is pressed comes to you as a message.",
    )
    more: bool = Field(False, description="Another reply will follow in this turn.")


class KeyedOperatorReply(OperatorReply):
    key: str = Field(
        default_factory=new_id,
        pattern=r"^[\w-]{1,64}$",
        description="Sent with every retry, so that they are all one reply.",
    )


class OperatorNotes(Input):
    memory: Annotated[str, Field(max_length=8000), TEXT] | None = Field(
        None, description="Lasting facts about the user and how they want things done."
    )
    summary: Annotated[str, Field(max_length=4000), TEXT] | None = Field(
        None, description="Where the conversation stands, and what is still open."
    )
