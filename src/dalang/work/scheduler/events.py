from dalang.core.events import Event


class AutopilotChanged(Event):
    type = "project.autopilot_changed"
    enabled: bool


class StartRefused(Event):
    type = "task.start_refused"
    reason: str
