from dalang.core.events import Event
from dalang.runs.runs.api import RunEvent
from dalang.work.usage.models import BrakeKind


class UsageRecorded(Event):
    """Tokens or costs have changed."""

    type = "usage.recorded"


class AllowanceChanged(Event):
    type = "usage.allowance_changed"
    agent: str


class LimitReached(RunEvent):
    type = "usage.limit_reached"
    agent: str


class LimitPassed(RunEvent):
    """The run was told to go on, or was handed to `agent`."""

    type = "usage.limit_passed"
    agent: str


class BudgetChanged(Event):
    type = "usage.budget_changed"
    usd: float | None


class Braked(RunEvent):
    type = "usage.braked"
    kind: BrakeKind
    reason: str


class BrakeChanged(RunEvent):
    """It is still paused, for another reason."""

    type = "usage.brake_changed"
    reason: str
