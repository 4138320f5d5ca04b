from dalang.core.events import Event


class RelayGrantEvent(Event):
    machine: str


class RelayGranted(RelayGrantEvent):
    type = "relay.granted"
    capabilities: list[str]
    logs: bool


class RelayGrantEnded(RelayGrantEvent):
    type = "relay.grant_ended"


class RelayViewed(Event):
    """Another machine opened a run's terminal or read its output."""

    type = "relay.viewed"
    request: str


class PresenceChanged(Event):
    """Only that something has: what the machines report is kept in memory."""

    type = "relay.presence_changed"
