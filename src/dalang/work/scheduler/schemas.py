from pydantic import Field

from dalang.core.validation import Input, Output
from dalang.work.tasks.api import Priority


class AutopilotChange(Input):
    enabled: bool = Field(
        description="Switching a project on also switches on `autopilot.enabled`, for that "
        "project alone."
    )
    max_runs: int | None = Field(
        None, ge=1, le=1000, description="A cap for this project, below `runs.max_automatic`."
    )
    land: bool = Field(
        False,
        description="Queue each task for landing when its agent first finishes it. This needs "
        "`verify`.",
    )


class AutopilotOut(Output):
    project_id: str
    enabled: bool
    max_runs: int | None
    land: bool
    active: bool = Field(description="It is enabled, and so is the switch for all projects.")
    live_runs: int = Field(
        description="Those that hold a place, which an idle or complete run does not."
    )


class QueuedTask(Output):
    id: str
    project_id: str
    title: str
    priority: Priority
    reason: str = Field(description="Why it has not started.")
