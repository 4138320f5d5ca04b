from dalang.core.events import Event
from dalang.runs.runs.api import RunEvent
from dalang.work.subagents.models import Rating
from dalang.work.tasks.api import Flow


class SubagentChanged(Event):
    type = "subagent.changed"
    name: str


class OrchestrationChanged(Event):
    type = "subagent.orchestration_changed"
    flow: Flow


class SubagentInvoked(RunEvent):
    type = "subagent.invoked"
    name: str


class SubagentReported(RunEvent):
    type = "subagent.reported"
    name: str


class InvocationRated(RunEvent):
    type = "subagent.rated"
    name: str
    rating: Rating
