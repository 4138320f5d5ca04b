from dalang.runs.runs.events import RunEvent
from dalang.work.goals.models import GoalState


class GoalChanged(RunEvent):
    type = "run.goal_changed"
    state: GoalState
    finding: str | None
