from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.base.projects.api import project_key
from dalang.core.tables import Base, Identified
from dalang.work.tasks.api import Task


class Footprint(Base):
    """The files that an unlanded task has changed, as of its newest snapshot."""

    __tablename__ = "footprints"

    task_id: Mapped[str] = mapped_column(ForeignKey("tasks.id"), primary_key=True)
    project_id: Mapped[str] = project_key()
    files: Mapped[list[str]]

    task: Mapped[Task] = relationship(lazy="selectin")


class Overlap(Identified):
    """Two tasks that change the same files, or a task and the branch that it is to land on."""

    __tablename__ = "overlaps"

    project_id: Mapped[str] = project_key()
    task_id: Mapped[str] = mapped_column(ForeignKey("tasks.id"))
    #: The older of the two. None stands for the target.
    other_id: Mapped[str | None] = mapped_column(ForeignKey("tasks.id"))
    target: Mapped[str]
    #: Some of the shared files and of the conflicting ones, and how many there are.
    files: Mapped[list[str]]
    file_count: Mapped[int]
    conflicts: Mapped[list[str]]
    conflict_count: Mapped[int]
    since: Mapped[datetime]

    task: Mapped[Task] = relationship(foreign_keys=[task_id], lazy="selectin")
    other: Mapped[Task | None] = relationship(foreign_keys=[other_id], lazy="selectin")

    def sides(self) -> list[tuple[Task, Task | None]]:
        """Each task in it, with what it overlaps."""
        return [(self.task, self.other), *([(self.other, self.task)] if self.other else [])]


class Told(Base):
    """An agent knows of a conflict. This outlives the overlap, which may come and go."""

    __tablename__ = "radar_warnings"

    task_id: Mapped[str] = mapped_column(ForeignKey("tasks.id"), primary_key=True)
    #: The other task's id, or `TARGET`.
    about: Mapped[str] = mapped_column(primary_key=True)


TARGET = "target"
