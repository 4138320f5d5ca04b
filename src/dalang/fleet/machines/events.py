from dalang.core.events import Event


class MembershipChanged(Event):
    type = "machine.membership_changed"
    joined: bool


class MachineInvited(Event):
    type = "machine.invited"
    name: str


class MachineRevoked(Event):
    type = "machine.revoked"
    name: str


class TermsChanged(Event):
    """What this machine shares and runs."""

    type = "machine.terms_changed"
    terms: dict[str, list[str]]


class LinkChanged(Event):
    type = "machine.link_changed"
    connected: bool


class PeerChanged(Event):
    """Another machine came, went or changed its terms. Never for a mere heartbeat."""

    type = "machine.peer_changed"
    name: str
    online: bool


class ResyncRequested(Event):
    type = "machine.resync_requested"


class TasksArrived(Event):
    """In place of an event for each, when many come at once."""

    type = "task.many_arrived"
    count: int


class CardsArrived(Event):
    type = "card.many_arrived"
    count: int


class ClaimChanged(Event):
    type = "machine.claim_changed"
    task_id: str
    machine: str | None


class OffersChanged(Event):
    """This machine has offers to send."""

    type = "machine.offers_changed"


class MoveRequested(Event):
    type = "task.move_requested"
    task_id: str
    machine: str


class LandedElsewhere(Event):
    type = "machine.landed_elsewhere"
    project_id: str
    branch: str


class LeaseDue(Event):
    type = "machine.lease_due"


class TaskGivenUp(Event):
    type = "task.given_up"
    machine: str


class TaskTakenUp(Event):
    type = "task.taken_up"
    source: str | None
