from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from dalang.core.tables import Base, Identified
from dalang.work.tasks.api import Flow

#: In place of a project's id.
GLOBAL = ""


class StoredSubagent(Base):
    __tablename__ = "subagents"

    project_id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    #: Of a built-in one, only the fields that were changed, so that upgrades reach the rest.
    fields: Mapped[dict[str, Any]]


class Orchestration(Base):
    """While this row exists, that agent hands each phase of that flow to a subagent."""

    __tablename__ = "orchestrations"

    flow: Mapped[Flow] = mapped_column(primary_key=True)
    agent: Mapped[str] = mapped_column(primary_key=True)
    #: By phase: its model and effort.
    phases: Mapped[dict[str, Any]]


class Cast(Base):
    """A run's subagents, as they were when it started."""

    __tablename__ = "casts"

    run_id: Mapped[str] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    agent: Mapped[str]
    members: Mapped[list[dict[str, Any]]]


class Rating(StrEnum):
    USEFUL = "useful"
    REWORK = "rework"  # its work had to be corrected or done again


class Invocation(Identified):
    """It outlives its run, so that the metrics do."""

    __tablename__ = "invocations"
    __table_args__ = (UniqueConstraint("run_id", "native_id"),)

    run_id: Mapped[str]
    native_id: Mapped[str]
    project_id: Mapped[str]
    task_id: Mapped[str | None]
    name: Mapped[str] = mapped_column(index=True)
    cli: Mapped[str]
    model: Mapped[str | None]
    definition_hash: Mapped[str]
    started_at: Mapped[datetime]
    finished_at: Mapped[datetime | None]
    report: Mapped[str | None]
    rating: Mapped[Rating | None]
    rated_by: Mapped[str | None]
