from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.agents.records import Tokens
from dalang.core.tables import Base
from dalang.runs.runs.api import Run

#: The kind of agent whose spend of no tokens is unknown, and not nothing.
MAY_NOT_COUNT = "acp"


def _run_key() -> Mapped[str]:
    return mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)


class Spend(Base):
    """One reply of a model, or one one-shot. It outlives its run, as the bill does."""

    __tablename__ = "spends"
    __table_args__ = (
        Index("ix_spends_day", "day", "cost"),
        Index("ix_spends_project", "project_id", "day", "cost"),
        Index("ix_spends_task", "task_id", "cost"),
        Index("ix_spends_pricing", "listed", "model"),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    time: Mapped[datetime] = mapped_column(index=True)
    #: The server's local date.
    day: Mapped[str]
    project_id: Mapped[str | None]
    task_id: Mapped[str | None]
    run_id: Mapped[str | None] = mapped_column(index=True)
    agent: Mapped[str]
    agent_kind: Mapped[str]
    model: Mapped[str]
    #: What a one-shot was for. None for a run's own turns.
    purpose: Mapped[str | None]
    input: Mapped[int]
    cache_read: Mapped[int]
    cache_write: Mapped[int]
    long_cache_write: Mapped[int]
    output: Mapped[int]
    #: In dollars. None while nobody knows the model's price.
    cost: Mapped[float | None]
    #: Whether `cost` is from a price list, and not a share of the CLI's own estimate.
    listed: Mapped[bool]

    @property
    def tokens(self) -> Tokens:
        return Tokens(
            self.input, self.cache_read, self.cache_write, self.output, self.long_cache_write
        )


class Transcript(Base):
    """A file of a CLI's records, and how much of it has been counted."""

    __tablename__ = "usage_transcripts"

    run_id: Mapped[str] = _run_key()
    path: Mapped[str] = mapped_column(primary_key=True)
    agent: Mapped[str]
    agent_kind: Mapped[str]
    offset: Mapped[int] = mapped_column(default=0)
    #: False once it has been read to its end after the run's process ended.
    open: Mapped[bool] = mapped_column(default=True, index=True)
    #: The last reading of the CLI's own meter, and the sum of its rises.
    meter: Mapped[float] = mapped_column(default=0)
    metered: Mapped[float] = mapped_column(default=0)


class Allowance(Base):
    """What an agent's CLI last said of its plan, and whether it has run into a limit."""

    __tablename__ = "allowances"

    agent: Mapped[str] = mapped_column(primary_key=True)
    windows: Mapped[list[dict[str, Any]]] = mapped_column(default=list)
    reported_at: Mapped[datetime | None]
    limited_at: Mapped[datetime | None]
    released_at: Mapped[datetime | None]


class LimitedRun(Base):
    """A run whose turn a usage limit cut short. It lasts until the run is seen to go on."""

    __tablename__ = "limited_runs"

    run_id: Mapped[str] = _run_key()
    agent: Mapped[str]
    #: Set once it has been told to go on.
    message_id: Mapped[str | None]
    #: Set once it is being parked for this agent to take over.
    successor: Mapped[str | None]

    run: Mapped[Run] = relationship(lazy="selectin")


class Period(StrEnum):
    DAY = "day"
    MONTH = "month"
    TOTAL = "total"


class Scope(StrEnum):
    TASK = "task"
    PROJECT = "project"


class Budget(Base):
    __tablename__ = "budgets"

    scope: Mapped[Scope] = mapped_column(primary_key=True)
    subject_id: Mapped[str] = mapped_column(primary_key=True)
    usd: Mapped[float]
    period: Mapped[Period]


class BrakeKind(StrEnum):
    BUDGET = "budget"
    STALL = "stall"
    LOOP = "loop"


#: How the reason of a budget's brake begins once there is money again.
AFFORDABLE = "Its budget is no longer spent."


class Brake(Base):
    """Why Dalang paused a run. It lasts until the run's next launch."""

    __tablename__ = "brakes"

    run_id: Mapped[str] = _run_key()
    kind: Mapped[BrakeKind]
    reason: Mapped[str]
    created_at: Mapped[datetime]

    run: Mapped[Run] = relationship(lazy="selectin")

    @property
    def affordable(self) -> bool:
        return self.kind is BrakeKind.BUDGET and self.reason.startswith(AFFORDABLE)


class RecentCalls(Base):
    __tablename__ = "recent_calls"

    run_id: Mapped[str] = _run_key()
    digests: Mapped[list[str]]
