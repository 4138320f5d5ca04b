"""The `[usage]` table."""

from typing import Annotated, ClassVar

from pydantic import Field

from dalang.core.settings import Section, Settings
from dalang.core.validation import Input
from dalang.runs.runs.api import known_agent

Dollars = Annotated[float, Field(ge=0, le=1_000_000, allow_inf_nan=False)]


class Price(Input):
    """Dollars for a million tokens. Cached ones cost as much as `input` unless stated."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None


class UsageSettings(Section):
    table: ClassVar[str] = "usage"

    day_budget: Dollars = Field(
        0, description="Dollars that all projects together may cost in a day. 0: no budget."
    )
    task_budget: Dollars = Field(
        0,
        description="Dollars that a task may cost, unless it has a budget of its own. 0: no "
        "budget.",
    )
    prices: dict[str, Price] = Field(
        {}, max_length=500, description="Prices by model, which win over the built-in list."
    )
    fallback: dict[str, str] = Field(
        {},
        max_length=100,
        description="By agent: the agent that takes over its tasks when it reaches a usage limit.",
    )
    fallback_minutes: float = Field(
        15,
        ge=0,
        le=100_000,
        description="A task is handed over only if the limit resets later than this.",
    )
    retry_minutes: float = Field(
        10,
        ge=0.1,
        le=1440,
        description="How long to wait at a usage limit for which the agent names no reset.",
    )
    stall_minutes: float = Field(
        30,
        ge=0,
        le=100_000,
        description="A working task is paused when its agent has done nothing for this long. 0: "
        "never.",
    )
    loop_repeats: int = Field(
        15,
        ge=0,
        le=100,
        description="A task is paused when its agent repeats the same tool calls this often in a "
        "row. 0: never.",
    )

    def check(self, key: str, settings: Settings) -> None:
        if key == "fallback":
            for agent in (*self.fallback, *self.fallback.values()):
                known_agent(settings, agent)
