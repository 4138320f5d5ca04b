from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import Field

from dalang.core.validation import Input, Output
from dalang.work.usage.models import BrakeKind, Period


class Cost(Output):
    input_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    tokens: int = 0
    usd: float | None = Field(
        0, description="An estimate at API prices. Null if none of the tokens has a price."
    )
    unpriced_tokens: int = Field(0, description="Those that `usd` leaves out.")
    uncounted_turns: int = Field(0, description="Those whose agent did not report their tokens.")
    unpriced_turns: int = Field(0, description="Those of them that `usd` leaves out too.")

    @property
    def is_priced(self) -> bool:
        return bool(self.tokens or self.uncounted_turns) and self.usd is not None


class Grouping(StrEnum):
    DAY = "day"
    PROJECT = "project"
    TASK = "task"
    RUN = "run"
    AGENT = "agent"
    MODEL = "model"
    PURPOSE = "purpose"


class UsageGroup(Cost):
    key: str | None
    label: str


class UsageReport(Output):
    total: Cost
    groups: list[UsageGroup] = Field(
        description="Days in order, with the empty ones. Anything else dearest first, and 200 at "
        "most."
    )
    unpriced_models: list[str]


class WindowOut(Output):
    label: str
    used_percent: float
    resets_at: datetime | None


class LimitOut(Output):
    agent: str
    windows: list[WindowOut]
    reported_at: datetime | None
    stale: bool = Field(description="The report is over 12 hours old.")
    held_until: datetime | None = Field(description="Set while it is at its limit.")
    waiting_runs: list[str]
    fallback: str | None


class BudgetOut(Output):
    scope: Literal["all", "project", "task"]
    subject_id: str | None
    label: str
    period: Period
    usd: float
    spent: float = Field(description="With unpriced tokens at a cautious price.")

    @property
    def is_spent(self) -> bool:
        return self.spent >= self.usd


class NewBudget(Input):
    usd: float = Field(gt=0, le=1_000_000, allow_inf_nan=False)


class NewProjectBudget(NewBudget):
    period: Period = Period.TOTAL


class BrakeOut(Output):
    run_id: str
    task_id: str | None
    title: str
    kind: BrakeKind
    affordable: bool = Field(
        description="Its budget is no longer spent, and it waits only for its turn to go on."
    )
    reason: str
    created_at: datetime
