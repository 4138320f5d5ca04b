from dalang.runs.runs.events import RunEvent


class PauseRequested(RunEvent):
    type = "run.pause_requested"
