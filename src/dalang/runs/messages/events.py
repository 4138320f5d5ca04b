from dalang.runs.messages.models import MessageState
from dalang.runs.runs.api import RunEvent


class MessageChanged(RunEvent):
    """A message was stored, or its state or reason changed. Its text stays out of the log."""

    type = "message.changed"
    message_id: str
    state: MessageState
    reason: str | None


class ExchangeCapped(RunEvent):
    """This run and another may send each other no more for now."""

    type = "message.exchange_capped"
    other_run_id: str
    messages: int


class FollowedUp(RunEvent):
    """A person is sending more work to a task's agent that had finished or gone."""

    type = "run.followed_up"
