from datetime import datetime
from typing import Annotated

from pydantic import Field

from dalang.core.validation import TEXT, Input, Output
from dalang.runs.messages.models import MessageState

LONGEST_MESSAGE = 100_000


class NewMessage(Input):
    text: Annotated[str, Field(max_length=LONGEST_MESSAGE), TEXT]


class MessageOut(Output):
    id: str
    run_id: str
    text: str
    sender: str
    state: MessageState
    reason: str | None = Field(description="Why it is held, failed or unacknowledged.")
    created_at: datetime
    state_since: datetime
