"""What a CLI's own records say, in words that are the same for every CLI."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from dalang.agents.conversation import Entry
from dalang.agents.signals import Failure

_HEAD_BYTES = 256 * 1024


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


def newest_first(files: Iterable[Path]) -> list[Path]:
    return sorted(filter(Path.is_file, files), key=lambda file: -file.stat().st_mtime)


def first_lines(transcript: Path) -> list[bytes]:
    with transcript.open("rb") as file:
        return file.readlines(_HEAD_BYTES)


class Records:
    """Reads those of one kind. These read files, so call them in a thread."""

    def read_record(self, line: bytes) -> Record | None:
        """What one line of a transcript says about usage, if anything."""
        return None

    def read_entries(self, line: bytes) -> list[Entry]:
        """What one line of a transcript adds to the conversation."""
        return []

    def thread_of(self, transcript: Path) -> str | None:
        """The subagent whose transcript this is. Raises `ValueError` while that is not known."""
        return None

    def subagent_transcripts(self, transcript: Path) -> list[Path]:
        """Those of a conversation's subagents that no hook names."""
        return []

    def conversation_in(self, transcript: Path) -> str | None:
        """The id of the conversation, or of the subagent, whose transcript this is."""
        return None

    def transcripts_in(self, env: Mapping[str, str], checkout: Path) -> list[tuple[str, Path]]:
        """The conversations that were held in a checkout, each with its id, the newest first."""
        return []

    def read_status(self, folder: Path) -> list[Record]:
        """What the CLI last reported into a run's folder."""
        return []

    def context_percent(self, folder: Path, transcript_path: str | None) -> float:
        """How full this conversation's context is. 0 when unsure."""
        return 0

    def latest_quota(self, env: Mapping[str, str]) -> Quota | None:
        """What the CLI last recorded of its plan's limits, in a run or outside one."""
        return None
