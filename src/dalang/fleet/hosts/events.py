from dalang.core.events import Event
from dalang.fleet.hosts.models import HardeningState, HostState


class HostEvent(Event):
    host_id: str


class HostChanged(HostEvent):
    type = "host.changed"


class HostRemoved(HostEvent):
    type = "host.removed"


class HostTrusted(HostEvent):
    type = "host.trusted"
    fingerprint: str


class HostStateChanged(HostEvent):
    """A check that finds the host as it was leaves no event."""

    type = "host.state_changed"
    state: HostState
    detail: str | None


class HostAudited(HostEvent):
    type = "host.audited"
    failed: list[str]


class HardeningChanged(HostEvent):
    type = "host.hardening_changed"
    hardening_id: str
    state: HardeningState


class HostCommandStarted(HostEvent):
    type = "host.command_started"
    command: str
