from dalang.core.events import Event
from dalang.work.tasks.api import Repairer


class RepairRequested(Event):
    type = "landing.repair_requested"
    by: Repairer


class RepairGivenUp(Event):
    type = "landing.repair_given_up"
    reason: str
