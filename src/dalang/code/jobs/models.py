from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from dalang.core.tables import Base


class AuditDecision(Base):
    """Someone decided what follows from an audit. Its follow-ups have it as their source."""

    __tablename__ = "audit_decisions"

    task_id: Mapped[str] = mapped_column(ForeignKey("tasks.id"), primary_key=True)
    decided_by: Mapped[str]
    #: The task that removes the report.
    clean_up_id: Mapped[str | None]
