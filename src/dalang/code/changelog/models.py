from datetime import datetime
from enum import StrEnum

from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.base.projects.api import Project, project_key
from dalang.core.tables import Identified


class EntrySource(StrEnum):
    TASKS = "tasks"
    COMMITS = "commits"
    VERSION = "version"


class Entry(Identified):
    __tablename__ = "changelog_entries"

    project_id: Mapped[str] = project_key()
    source: Mapped[EntrySource]
    title: Mapped[str]
    #: What it was written from, in words.
    scope: Mapped[str]
    #: Each task or commit as one line. This is all that the agent sees.
    changes: Mapped[list[str]]
    writing: Mapped[bool] = mapped_column(default=True, index=True)
    body: Mapped[str] = mapped_column(default="")
    #: Why the body is a plain list of the changes, and not an agent's notes.
    warning: Mapped[str | None]
    #: The title and the body, case-folded: SQLite folds only ASCII.
    searchable: Mapped[str]
    created_at: Mapped[datetime]

    project: Mapped[Project] = relationship(lazy="joined")

    @property
    def fallback(self) -> bool:
        return self.warning is not None
