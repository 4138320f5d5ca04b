from typing import Literal

from dalang.core.events import Event
from dalang.runs.runs.models import Cause, Continuity, Outcome, RunStatus, Wanted

ActivityKind = Literal["conversation", "prompt", "tool", "turn_ended", "turn_failed", "interrupted"]


class RunEvent(Event):
    run_id: str


class LaunchRequested(RunEvent):
    type = "run.launch_requested"
    launch_id: str
    cause: Cause


class RunLaunched(RunEvent):
    """Its process exists. `RunAcknowledged` says that it also took its prompt."""

    type = "run.launched"
    launch_id: str
    continuity: Continuity


class RunAcknowledged(RunEvent):
    type = "run.acknowledged"


class RunStatusChanged(RunEvent):
    type = "run.status_changed"
    status: RunStatus
    detail: str | None


class RunActivity(RunEvent):
    """A line of the activity feed, from a hook."""

    type = "run.activity"
    kind: ActivityKind
    tool: str | None = None
    subagent: str | None = None
    text: str = ""


class ToolRefused(RunEvent):
    type = "run.tool_refused"
    reason: str
    call: str = ""  # its key in the conversation, if the hook has begun its item


class RunSettled(RunEvent):
    """Its turn is over, and no question or message is outstanding."""

    type = "run.settled"


class DraftChanged(RunEvent):
    type = "run.draft_changed"
    draft: bool


class EndRequested(RunEvent):
    type = "run.end_requested"
    wanted: Wanted


class RunEnded(RunEvent):
    """Every process of the launch is gone. An interrupted or parked run may be relaunched."""

    type = "run.ended"
    launch_id: str
    outcome: Outcome
    exit_code: int | None


class RunDeleted(RunEvent):
    type = "run.deleted"


class OneShotFinished(Event):
    """An agent was asked one thing outside any run. Its subjects are what it was asked about."""

    type = "one_shot.finished"
    purpose: str
    agent: str
    agent_kind: str
    model: str | None
    ok: bool
    input_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    output_tokens: int
    cost_usd: float | None
