"""What goes to the Bot API and comes from it, in Dalang's own terms."""

from dataclasses import dataclass

from dalang.core.errors import DalangError


@dataclass(frozen=True)
class Button:
    label: str
    data: str  # 64 bytes at most


@dataclass(frozen=True)
class Incoming:
    """A message, or with `tap_id` the press of a button, whose data is then the `text`."""

    id: int
    user_id: int | None = None
    user_name: str = ""
    chat_id: int = 0
    text: str = ""
    tap_id: str | None = None
    replies_to: int | None = None

    @property
    def is_private(self) -> bool:
        return self.chat_id == self.user_id


class TelegramError(DalangError):
    status = 409
    code = "telegram_failed"


class Refused(TelegramError):
    """Nothing was sent, and asking again would not help."""


class MaybeSent(TelegramError):
    """The request left, and no answer came."""


class TryLater(TelegramError):
    """Nothing was sent."""

    def __init__(self, message: str, seconds: int | None) -> None:
        super().__init__(message)
        self.seconds = seconds
