from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from dalang.core.tables import Base


class Autopilot(Base):
    """A project's opt-in. Its queue is its backlog: the tasks that were never started."""

    __tablename__ = "autopilots"

    project_id: Mapped[str] = mapped_column(
        ForeignKey("projects.id", onupdate="CASCADE"), primary_key=True
    )
    enabled: Mapped[bool]
    max_runs: Mapped[int | None]
    land: Mapped[bool]


class Refusal(Base):
    """Why a task that looked ready did not start. It is passed over until something changes."""

    __tablename__ = "start_refusals"

    task_id: Mapped[str] = mapped_column(ForeignKey("tasks.id"), primary_key=True)
    reason: Mapped[str]
    retry_at: Mapped[datetime]


class AutomaticRun(Base):
    """A live run that autopilot started, and will park once it is complete."""

    __tablename__ = "automatic_runs"

    run_id: Mapped[str] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
