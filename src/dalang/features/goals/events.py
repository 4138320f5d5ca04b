from dalang.features.goals.models import GoalState
from dalang.features.runs.events import RunEvent


class GoalChanged(RunEvent):
    type = "run.goal_changed"
    state: GoalState
    finding: str | None
