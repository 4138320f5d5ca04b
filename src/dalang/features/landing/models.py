from datetime import datetime
from enum import StrEnum
from pathlib import Path

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.core.home import Home
from dalang.core.tables import Identified
from dalang.features.projects.models import project_key
from dalang.features.tasks.models import Task


class LandingState(StrEnum):
    QUEUED = "queued"
    VERIFYING = "verifying"
    WAITING = "waiting"
    LANDED = "landed"
    FAILED = "failed"
    CONFLICT = "conflict"


UNDER_WAY = (LandingState.QUEUED, LandingState.VERIFYING, LandingState.WAITING)


class Landing(Identified):
    __tablename__ = "landings"

    project_id: Mapped[str] = project_key()
    task_id: Mapped[str] = mapped_column(ForeignKey("tasks.id"), index=True)
    target: Mapped[str]
    state: Mapped[LandingState] = mapped_column(index=True)
    reason: Mapped[str | None]
    #: The files that conflict, or that it waits for.
    files: Mapped[list[str]] = mapped_column(default=list)
    #: The task's end commit, fixed at the first attempt: later work needs a landing of its own.
    source: Mapped[str | None]
    #: A merge that passed every check, stored before the target moves. After a crash, finding
    #: it on the target proves that the landing happened.
    passed_commit: Mapped[str | None]
    #: The target's tip that `passed_commit` was built on.
    passed_on: Mapped[str | None]
    #: The verify command that it passed, if there was one.
    verify: Mapped[str | None]
    #: The tracked files that testing it changed.
    altered: Mapped[str | None]
    #: Nobody asked for this one, so it may not land unverified.
    automatic: Mapped[bool] = mapped_column(default=False)
    requested_by: Mapped[str]
    requested_at: Mapped[datetime] = mapped_column(index=True)
    ended_at: Mapped[datetime | None]

    task: Mapped[Task] = relationship(lazy="joined")

    @property
    def queue(self) -> str:
        return f"{self.project_id}:{self.target}"

    @property
    def commit(self) -> str | None:
        return self.passed_commit if self.state is LandingState.LANDED else None

    @property
    def verified(self) -> bool:
        return self.passed_commit is not None and self.verify is not None

    @property
    def title(self) -> str:
        return self.task.title

    def log(self, home: Home) -> Path:
        return home.logs / "landings" / f"{self.id}.log"
