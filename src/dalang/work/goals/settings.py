"""The `[judge]` table."""

from typing import ClassVar

from pydantic import Field

from dalang.runs.runs.api import ModelSection


class JudgeSettings(ModelSection):
    table: ClassVar[str] = "judge"

    agent: str = Field(
        "",
        description="The agent that judges a goal given in words. Empty: the one that does the "
        "task.",
    )
    timeout: int = Field(300, ge=1, le=3600, description="Seconds for one judgement.")
