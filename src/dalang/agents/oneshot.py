"""A one-shot: one prompt in, one reply out, with no terminal and no right to write."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dalang.agents.reach import Reach
from dalang.agents.subagents import SubagentSpec


@dataclass(frozen=True)
class Delegation:
    """A subagent that the one-shot may start, with no more rights than it has itself."""

    spec: SubagentSpec
    log: Path  # gets a line for each subagent that ends: the input of that hook

    @property
    def hook_command(self) -> list[str]:
        return ["sh", "-c", '{ cat; echo; } >> "$1"', "sh", str(self.log)]


@dataclass(frozen=True)
class OneShotRequest:
    """The prompt itself goes to standard input."""

    folder: Path  # private and empty; the program starts here, so no repository's settings apply
    model: str | None = None
    effort: str | None = None
    schema: dict[str, Any] | None = None  # None asks for plain text
    readable: Path | None = None  # None gives it no tools
    delegation: Delegation | None = None
    sandboxed: bool = False  # by Dalang, which then keeps it from writing
    confined: bool = False  # the prompt is from outside, so none of the user's settings may apply
    reach: Reach | None = None  # for a CLI whose tools could read more than `readable`


@dataclass(frozen=True)
class OneShotReply:
    text: str = ""
    error: str | None = None  # in the CLI's own words
    model: str | None = None
    input_tokens: int = 0  # those that were neither read from a cache nor written to one
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None  # the CLI's own estimate, if it makes one
