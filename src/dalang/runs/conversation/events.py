from dalang.runs.runs.api import RunEvent


class ConversationChanged(RunEvent):
    """Ask for the items `since` the last revision that you have."""

    type = "conversation.changed"
    revision: int
