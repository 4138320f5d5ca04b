from dalang.automation.cron.models import FiringState
from dalang.core.events import Event


class CronChanged(Event):
    type = "cron.changed"
    job_id: str


class FiringChanged(Event):
    type = "cron.fired"
    job_id: str
    state: FiringState
    note: str | None
