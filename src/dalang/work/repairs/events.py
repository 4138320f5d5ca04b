from dalang.core.events import Event
from dalang.work.landing.models import Repairer


class RepairRequested(Event):
    type = "landing.repair_requested"
    by: Repairer


class RepairGivenUp(Event):
    type = "landing.repair_given_up"
    reason: str
