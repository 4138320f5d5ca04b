from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from dalang.core.tables import Base, Identified


class Ownership(Base):
    """The base branch's ownership file as it was last read, for checks that cannot wait for git."""

    __tablename__ = "crew_ownership"

    project_id: Mapped[str] = mapped_column(ForeignKey("projects.id"), primary_key=True)
    commit: Mapped[str]
    #: Of the last version that could be read.
    globs: Mapped[dict[str, Any]]
    problem: Mapped[str | None]


class Approval(Identified):
    """Permission to change another's files, for one crew task."""

    __tablename__ = "crew_approvals"

    task_id: Mapped[str] = mapped_column(ForeignKey("tasks.id"), index=True)
    glob: Mapped[str]
    approver: Mapped[str]
    created_at: Mapped[datetime]
