from dalang.core.events import Event
from dalang.features.landing.models import LandingState


class LandingRequested(Event):
    """The queue has something to look at: a new landing, or a reason to retry a waiting one."""

    type = "landing.requested"
    landing_id: str
    queue: str


class LandingChanged(Event):
    type = "landing.changed"
    landing_id: str
    state: LandingState
    commit: str | None
    reason: str | None
