from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.core.tables import Base
from dalang.runs.runs.api import Run


class GoalState(StrEnum):
    OPEN = "open"  # to be checked when the turn ends
    CHECKING = "checking"
    SENT_BACK = "sent_back"
    INTERRUPTED = "interrupted"  # a person pressed Esc, so nothing happens until the next prompt
    ASKING = "asking"
    MET = "met"
    WAIVED = "waived"  # a person called the checks off


class Goal(Base):
    """Where the gate of one run stands."""

    __tablename__ = "goals"

    run_id: Mapped[str] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    state: Mapped[GoalState] = mapped_column(default=GoalState.OPEN, index=True)
    #: Of the latest check. Where a hook waits for its result, that hook's delivery id.
    check_id: Mapped[str | None]
    hook_waits: Mapped[bool] = mapped_column(default=False)
    #: What that hook tells the agent, kept so that it gets the same if it has to reconnect.
    reply: Mapped[str | None]
    #: What the latest check found, for a person.
    finding: Mapped[str | None]
    #: How often the agent was sent back since a person last had a say, and within this turn.
    rounds: Mapped[int] = mapped_column(default=0)
    in_a_row: Mapped[int] = mapped_column(default=0)
    question_id: Mapped[str | None]

    run: Mapped[Run] = relationship(lazy="selectin")
