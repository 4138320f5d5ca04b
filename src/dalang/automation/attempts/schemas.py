from pydantic import Field

from dalang.automation.attempts.models import Tests
from dalang.core.validation import Input, Output
from dalang.runs.runs.api import ModelChoice
from dalang.work.tasks.api import Caller, TaskDetail
from dalang.work.usage.api import Cost

MOST_ATTEMPTS = 8


class NewAttempts(Caller):
    attempts: list[ModelChoice] = Field(min_length=1, max_length=MOST_ATTEMPTS)
    land: bool = Field(
        False,
        description="Land the best once all have ended, if it passed its tests and changed "
        "something.",
    )


class Pick(Input):
    number: int | None = Field(None, description="Default: the best so far.")


class AttemptOut(Output):
    number: int
    task: TaskDetail
    tests: Tests | None = Field(description="Null until its work is finished and checked.")
    problem: str | None = Field(description="Why its tests failed.")
    files: int
    additions: int
    deletions: int
    cost: Cost
    lead_rank: int | None
    picked: bool


class Ranking(Output):
    attempts: list[AttemptOut] = Field(description="Best first.")
    comparison: str | None = Field(description="The lead's reason for its order.")
