from dalang.automation.lead.models import ChainState, Result, Source
from dalang.core.events import Event


class OptInChanged(Event):
    type = "lead.opt_in_changed"
    enabled: bool


class Consulted(Event):
    """The agent has been asked. A `Decided` follows, unless the caller leaves first."""

    type = "lead.consulted"
    source: Source


class Decided(Event):
    type = "lead.decided"
    decision_id: str
    source: Source
    result: Result


class Overridden(Event):
    type = "lead.overridden"
    decision_id: str


class ChainChanged(Event):
    type = "lead.chain_changed"
    chain_id: str
    state: ChainState
