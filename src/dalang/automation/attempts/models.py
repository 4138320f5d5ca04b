from enum import StrEnum
from pathlib import Path

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.core.home import Home
from dalang.core.tables import Base
from dalang.work.tasks.api import Task


class Tests(StrEnum):
    """Best first."""

    PASSED = "passed"
    UNTESTED = "untested"  # there is no verify command
    FAILED = "failed"


class Attempt(Base):
    """An attempt is a task of its own, with `attempt_of` set. This is what we know of its work."""

    __tablename__ = "attempts"

    task_id: Mapped[str] = mapped_column(ForeignKey("tasks.id"), primary_key=True)
    number: Mapped[int]
    #: The end commit that the rest describes.
    commit: Mapped[str | None]
    tests: Mapped[Tests | None]
    problem: Mapped[str | None]
    files: Mapped[int] = mapped_column(default=0)
    additions: Mapped[int] = mapped_column(default=0)
    deletions: Mapped[int] = mapped_column(default=0)

    task: Mapped[Task] = relationship(lazy="joined")

    @property
    def label(self) -> str:
        return f"Attempt {self.number}"

    @property
    def result(self) -> Tests | None:
        """None while its latest work is unfinished or unchecked."""
        return self.tests if self.commit == self.task.end_commit else None

    def log(self, home: Home) -> Path:
        return home.logs / "attempts" / f"{self.task_id}.log"
