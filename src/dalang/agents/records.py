"""What a CLI's own records say about usage, in words that are the same for every CLI."""

from dataclasses import dataclass
from datetime import datetime

from dalang.agents.signals import Failure


@dataclass(frozen=True)
class Tokens:
    input: int = 0  # those that were neither read from a cache nor written to one
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0
    long_cache_write: int = 0  # the part of `cache_write` that is kept longer, at a higher price


@dataclass(frozen=True)
class Reply:
    """One reply of the model. It may be recorded many times, always under the same id."""

    id: str
    time: datetime
    model: str
    tokens: Tokens


@dataclass(frozen=True)
class Window:
    """A period in which a plan allows so much."""

    label: str
    used_percent: float
    resets_at: datetime | None


@dataclass(frozen=True)
class Quota:
    time: datetime
    windows: tuple[Window, ...]


@dataclass(frozen=True)
class Meter:
    """The CLI's own estimate of what a conversation has cost. A resume may set it back."""

    transcript_path: str
    usd: float


@dataclass(frozen=True)
class TurnBegan:
    """Whatever failure came before this is over."""


@dataclass(frozen=True)
class TurnFailed:
    """Only from a CLI that fires no hook for this."""

    message: str
    failure: Failure


Record = Reply | Quota | Meter | TurnBegan | TurnFailed
