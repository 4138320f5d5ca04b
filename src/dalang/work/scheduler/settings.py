"""The `[autopilot]` table."""

from typing import ClassVar

from pydantic import Field

from dalang.core.settings import Section


class AutopilotSettings(Section):
    table: ClassVar[str] = "autopilot"

    enabled: bool = Field(
        False,
        description="Off: no task is started or landed automatically, whatever its project says.",
    )
    max_per_agent: int = Field(
        0,
        ge=0,
        le=1000,
        description="A task is started only while its agent has fewer runs at work than this. 0: "
        "no cap.",
    )
    max_unlanded: int = Field(
        20,
        ge=0,
        le=100_000,
        description="A project starts nothing while this many done tasks wait in their worktrees. "
        "0: no cap.",
    )
    min_free_memory_mib: int = Field(
        512,
        ge=0,
        le=10_000_000,
        description="Nothing is started while the machine has less memory available than this.",
    )
