from typing import Literal

from pydantic import Field

from dalang.core.validation import Input


class NewRepair(Input):
    by: Literal["agent", "conflict-run"] = Field(
        "agent",
        description="The task's own agent, or a fresh conversation with the CLI and model of "
        "`[conflict_run]`.",
    )
