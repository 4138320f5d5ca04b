from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.base.projects.api import project_key
from dalang.core.events import Subjects
from dalang.core.tables import Base, Identified


class Source(StrEnum):
    ASK = "ask"
    QUESTION = "question"
    PERMISSION = "permission"
    FAILED_RUN = "failed_run"
    COMPLETE_RUN = "complete_run"
    OVERLAP = "overlap"
    BACKLOG = "backlog"
    COMPARISON = "comparison"


class Action(StrEnum):
    """All that the lead can ever do. Each kind of case allows a few of these."""

    ANSWER = "answer"
    ESCALATE = "escalate"
    WAIT = "wait"
    CONTINUE = "continue"
    STOP = "stop"
    LAND = "land"
    PRIORITIZE = "prioritize"


class Result(StrEnum):
    DECIDED = "decided"
    ESCALATED = "escalated"
    # After any of these, nothing was changed.
    REJECTED = "rejected"  # its choices were ambiguous, invented, too few or too many
    REFUSED = "refused"  # its action is not allowed, or was not possible
    CONFLICT = "conflict"  # its choice and its action disagree
    INVALID = "invalid"
    FAILED = "failed"
    TIMED_OUT = "timed_out"
    DROPPED = "dropped"  # a good verdict that came too late, or in a chain that broke


NO_VERDICT = (Result.INVALID, Result.FAILED, Result.TIMED_OUT)
FAILURES = (Result.REJECTED, Result.REFUSED, Result.CONFLICT, *NO_VERDICT)


class ChainState(StrEnum):
    WAITING = "waiting"
    PARTIAL = "partial"
    FINISHED = "finished"
    CANCELLED = "cancelled"


OPEN_CHAIN = (ChainState.WAITING, ChainState.PARTIAL)


class OptIn(Base):
    __tablename__ = "lead_projects"

    project_id: Mapped[str] = mapped_column(
        ForeignKey("projects.id", onupdate="CASCADE"), primary_key=True
    )
    enabled: Mapped[bool]
    permissions: Mapped[bool]
    land: Mapped[bool]
    #: Runs that ended before this are not followed up.
    since: Mapped[datetime]


class Chain(Identified):
    """Decisions that belong together: the parts of a dialog, or the steps of one ask."""

    __tablename__ = "lead_chains"

    project_id: Mapped[str] = project_key()
    opened_by: Mapped[str]
    state: Mapped[ChainState] = mapped_column(index=True)
    #: Why it was cancelled.
    reason: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(index=True)
    closed_at: Mapped[datetime | None]

    decisions: Mapped[list["Decision"]] = relationship(order_by="Decision.step", viewonly=True)


class Decision(Identified):
    """A row of the trail. It outlives its run and its question, so it has no key to them."""

    __tablename__ = "lead_decisions"

    chain_id: Mapped[str] = mapped_column(ForeignKey("lead_chains.id"), index=True)
    step: Mapped[int]
    project_id: Mapped[str] = project_key()
    task_id: Mapped[str | None] = mapped_column(index=True)
    run_id: Mapped[str | None] = mapped_column(index=True)
    question_id: Mapped[str | None]
    source: Mapped[Source]
    #: Names what was decided, so that it is not decided again.
    situation: Mapped[str | None] = mapped_column(index=True)
    #: Of the task or run that it is about.
    title: Mapped[str | None]
    question: Mapped[str]
    options: Mapped[list[dict[str, Any]]]
    min_choices: Mapped[int]
    max_choices: Mapped[int]

    agent: Mapped[str]
    model: Mapped[str | None]
    #: These two are as the agent wrote them, however long.
    decision: Mapped[str]
    reason: Mapped[str]
    choices: Mapped[list[str]]
    #: As stated or implied, allowed or not.
    action: Mapped[str | None]
    confidence: Mapped[str | None]
    references: Mapped[list[str]]
    missing: Mapped[str | None]
    result: Mapped[Result]
    notes: Mapped[list[str]]
    overrides: Mapped[list[dict[str, Any]]]
    asked_at: Mapped[datetime]
    created_at: Mapped[datetime] = mapped_column(index=True)

    def void(self, result: Result, note: str) -> None:
        self.result, self.notes = result, [*self.notes, note]

    def subjects(self) -> Subjects:
        return Subjects(project_id=self.project_id, task_id=self.task_id, run_id=self.run_id)
