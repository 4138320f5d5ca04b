from dalang.core.events import Event


class TelegramChanged(Event):
    """Its connection, or who last tried to use it."""

    type = "telegram.changed"


class OutboxChanged(Event):
    """The text stays out of the log."""

    type = "telegram.outbox_changed"
    chat_id: int


class ActionConfirmed(Event):
    type = "telegram.action_confirmed"
    confirmation_id: str
