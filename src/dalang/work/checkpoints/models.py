from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from dalang.core.tables import Base


class Pause(Base):
    """A run that was asked for a checkpoint, and is parked when its turn or the time is up."""

    __tablename__ = "pauses"

    run_id: Mapped[str] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    message_id: Mapped[str]
    deadline: Mapped[datetime]
