from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.core.tables import Identified
from dalang.runs.runs.api import Run


class MessageState(StrEnum):
    QUEUED = "queued"
    HELD = "held"  # its `reason` says what for
    SENDING = "sending"
    SENT = "sent"  # typed and entered, but the agent did not or cannot acknowledge it
    DELIVERED = "delivered"  # the agent acknowledged it
    CANCELLED = "cancelled"
    FAILED = "failed"


UNFINISHED = (MessageState.QUEUED, MessageState.HELD, MessageState.SENDING)


class Message(Identified):
    __tablename__ = "messages"
    __table_args__ = (UniqueConstraint("run_id", "position"),)

    run_id: Mapped[str] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"))
    position: Mapped[int]
    text: Mapped[str]
    sender: Mapped[str]
    state: Mapped[MessageState] = mapped_column(index=True)
    reason: Mapped[str | None]
    created_at: Mapped[datetime]
    state_since: Mapped[datetime]
    #: A person said "send now", so a draft does not hold it.
    urgent: Mapped[bool] = mapped_column(default=False)
    #: It came while the run was being parked, so the run is to start again once it has ended.
    wakes: Mapped[bool] = mapped_column(default=False)

    #: The agent's turn is broken off for it, with one Esc: a second would open a menu.
    interrupts: Mapped[bool] = mapped_column(default=False, server_default=false())
    interrupted_at: Mapped[datetime | None]

    # How far `sending` has come.
    entered_at: Mapped[datetime | None]  # the last press of Enter
    left_box: Mapped[bool] = mapped_column(default=False)  # the CLI has it; more keys would harm
    receipt: Mapped[str | None]  # the hook delivery or the launch that took it

    # Not joined: every hook asks for these, finds none as a rule, and has the run at hand.
    run: Mapped[Run] = relationship(lazy="immediate")

    @property
    def is_the_prompt(self) -> bool:
        """The run's present launch begins with it, so it is not typed."""
        return self.receipt == self.run.launch_id
