from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.core.tables import Base
from dalang.work.landing.api import Landing
from dalang.work.tasks.api import Repairer


class RepairState(StrEnum):
    WANTED = "wanted"
    SENT = "sent"
    UNFINISHED = "unfinished"  # it fell short, and the agent's next work rejoins the queue
    ENDED = "ended"


class Repair(Base):
    __tablename__ = "repairs"

    landing_id: Mapped[str] = mapped_column(ForeignKey("landings.id"), primary_key=True)
    task_id: Mapped[str] = mapped_column(ForeignKey("tasks.id"), index=True)
    by: Mapped[Repairer]
    automatic: Mapped[bool]
    state: Mapped[RepairState] = mapped_column(index=True)
    #: What the agent is told, and the launch that was started to tell it.
    briefing: Mapped[str | None]
    launch_id: Mapped[str | None]
    #: The branch as the agent got it, until it has been reminded that it changed nothing.
    given_commit: Mapped[str | None]

    landing: Mapped[Landing] = relationship(lazy="selectin")
