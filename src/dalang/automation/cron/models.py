from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.base.accounts.api import Made
from dalang.base.projects.api import Project, project_key
from dalang.core.tables import Identified
from dalang.work.tasks.api import Task


class CronJob(Identified, Made):
    """Its maker is whoever last changed it or switched it on."""

    __tablename__ = "cron_jobs"

    project_id: Mapped[str] = project_key()
    title: Mapped[str]
    schedule: Mapped[str]
    timezone: Mapped[str]
    #: The rest of the task that each firing adds: its body, flow, agent and so on.
    task: Mapped[dict[str, Any]]
    land: Mapped[bool]
    #: None while it is switched off.
    next_at: Mapped[datetime | None] = mapped_column(index=True)
    created_by: Mapped[str]
    created_at: Mapped[datetime]

    project: Mapped[Project] = relationship(lazy="joined")

    def describe(self) -> str | None:
        is_on = self.next_at and not self.project.removed_at
        return f"the cron job {self.title}" if is_on else None


class FiringState(StrEnum):
    WAITING = "waiting"
    STARTED = "started"
    SKIPPED = "skipped"
    FAILED = "failed"


class Firing(Identified):
    __tablename__ = "cron_firings"

    job_id: Mapped[str] = mapped_column(ForeignKey("cron_jobs.id", ondelete="CASCADE"), index=True)
    due_at: Mapped[datetime]
    state: Mapped[FiringState] = mapped_column(index=True)
    note: Mapped[str | None]
    task_id: Mapped[str | None] = mapped_column(ForeignKey("tasks.id"), index=True)

    job: Mapped[CronJob] = relationship(lazy="joined")
    task: Mapped[Task | None] = relationship()
