from dalang.runs.runs.api import RunEvent
from dalang.work.goals.models import GoalState


class GoalChanged(RunEvent):
    type = "run.goal_changed"
    state: GoalState
    finding: str | None
