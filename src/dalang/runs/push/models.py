from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from dalang.core.tables import Identified


class Subscription(Identified):
    """One browser's address at its push service. It goes when that browser's login does."""

    __tablename__ = "push_subscriptions"

    login_id: Mapped[str] = mapped_column(ForeignKey("tokens.id", ondelete="CASCADE"), unique=True)
    endpoint: Mapped[str] = mapped_column(unique=True)
    p256dh: Mapped[str]
    auth: Mapped[str]
    #: The last event that has been dealt with.
    cursor: Mapped[int]
    #: The status with which its push service refused the last message, if it did.
    refusal: Mapped[int | None]
