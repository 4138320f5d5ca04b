from datetime import datetime

from dalang.runs.runs.api import RunEvent


class WaitBegan(RunEvent):
    """The run's turn is over, and Dalang will take it further by this time."""

    type = "run.wait_began"
    until: datetime
