from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from dalang.base.accounts.api import Made
from dalang.core.tables import Identified


class Webhook(Identified, Made):
    __tablename__ = "webhooks"

    url: Mapped[str]
    sealed_secret: Mapped[str]
    #: Types, or subjects as `task.*`. Empty: all of the catalog.
    events: Mapped[list[str]]
    project_id: Mapped[str | None]
    #: The private addresses that it may be at.
    allowed_networks: Mapped[list[str]]
    enabled: Mapped[bool]
    #: The last event that was looked at.
    cursor: Mapped[int]
    created_at: Mapped[datetime]

    def describe(self) -> str:
        return f"the webhook {self.id}"


class DeliveryState(StrEnum):
    PENDING = "pending"
    DELIVERED = "delivered"
    FAILED = "failed"


class Delivery(Identified):
    """Its id is the `webhook-id`, and its body is fixed, so that each try sends the same."""

    __tablename__ = "webhook_deliveries"
    __table_args__ = (
        Index("ix_webhook_deliveries_due", "webhook_id", "state", "next_at"),
        Index("ix_webhook_deliveries_history", "webhook_id", "created_at"),
    )

    webhook_id: Mapped[str] = mapped_column(ForeignKey("webhooks.id", ondelete="CASCADE"))
    type: Mapped[str]
    body: Mapped[str]
    state: Mapped[DeliveryState] = mapped_column(default=DeliveryState.PENDING)
    attempts: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime]
    next_at: Mapped[datetime | None]
    # Of the last try.
    tried_at: Mapped[datetime | None]
    status: Mapped[int | None]
    problem: Mapped[str | None]
