from dalang.runs.runs.api import RunEvent


class PauseRequested(RunEvent):
    type = "run.pause_requested"
