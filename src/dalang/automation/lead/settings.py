"""The `[lead]` table."""

from typing import ClassVar

from pydantic import Field

from dalang.runs.runs.api import ModelSection


class LeadSettings(ModelSection):
    table: ClassVar[str] = "lead"

    enabled: bool = Field(
        False, description="Off: the lead decides nothing, whatever a project says."
    )
    paused: bool = Field(
        False, description="Stops the lead at once. It also voids the verdicts that are under way."
    )
    max_concurrent: int = Field(
        2, ge=1, le=32, description="Decisions at once. The rest wait, first in first out."
    )
    queue_wait: float = Field(
        120, gt=0, le=3600, description="Seconds that a decision may wait for its turn."
    )
    timeout: float = Field(
        600, gt=0, le=3600, description="Seconds that the agent has for a verdict."
    )
    max_answers: int = Field(
        3,
        ge=0,
        le=1000,
        description="After this many answers to one run, or failures in a row, its questions wait "
        "for you.",
    )
    chain_minutes: int = Field(
        60,
        ge=1,
        le=10_080,
        description="A chain of questions that is not submitted in this time is cancelled.",
    )
    pulse_minutes: int = Field(
        10,
        ge=0,
        le=10_080,
        description="How often it looks at failed and complete runs, overlaps and the backlog. 0: "
        "never.",
    )
    land_needs_tests: bool = Field(
        True, description="It may land only work that passes a `verify` command."
    )
