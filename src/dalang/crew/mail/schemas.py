from datetime import datetime
from typing import Annotated

from pydantic import BeforeValidator, Field

from dalang.core.validation import Input, Output
from dalang.crew.mail.models import MODES, MailState, Mode, Priority
from dalang.crew.names import Address
from dalang.crew.schemas import Key, Line, Words

_SYNONYMS = {mode.lower(): priority for priority, mode in MODES.items()} | {
    "high": Priority.URGENT,
    "medium": Priority.NORMAL,
    "fyi": Priority.INFO,
}


def _priority(typed: object) -> object:
    word = typed.strip().lower() if isinstance(typed, str) else None
    return typed if word is None else _SYNONYMS.get(word, word)


class Letter(Input):
    to: Address = Field(description="A specialist's prefix, or `user`.")
    subject: Line
    body: Words = ""
    priority: Annotated[Priority, BeforeValidator(_priority)] = Field(
        Priority.NORMAL,
        description="urgent interrupts; normal waits until it is idle; low waits for its "
        "check_inbox; later and info are only shown to people.",
    )
    reply_to: Line | None = Field(None, description="The id of the mail that this answers.")


class NewMail(Letter):
    key: Key | None = None


class Fetch(Input):
    key: Key | None = Field(None, description="A retry with the same key gets the same mail.")


class MailOut(Output):
    id: str
    thread_id: str
    reply_to: str | None
    sender: str = Field(
        description="A prefix, `user`, `dalang`, or `file` for one that was dropped into the "
        "channel."
    )
    recipient: str
    priority: Priority
    mode: Mode
    subject: str
    body: str
    created_at: datetime
    state: MailState
    received_at: datetime | None


class ThreadOut(Output):
    id: str
    subject: str
    participants: list[str]
    count: int
    unread: int = Field(description="By the person.")
    last: MailOut
