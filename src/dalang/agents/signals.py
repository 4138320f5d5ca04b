"""What an agent's hooks tell us, in words that are the same for every CLI."""

import hashlib
import json
from dataclasses import dataclass, field
from enum import StrEnum

from dalang.agents.conversation import Entry

#: The fingerprint of every plan: a run has one at a time.
PLAN = "plan"
#: The tool of a `PermissionAsked` whose subject is a host.
NETWORK = "Network"


class Route(StrEnum):
    """How an answer that was not given in the terminal gets to the agent."""

    REPLY = "reply"  # the call that asked is still waiting, and gets it as its reply
    KEYS = "keys"  # the CLI shows a dialog that only a key can close
    MESSAGE = "message"  # nothing waits: the agent expects the answer as a later message


@dataclass(frozen=True)
class ConversationStarted:
    """The CLI began or resumed a conversation. The report's id says which."""


@dataclass(frozen=True)
class PromptSubmitted:
    """The agent took a prompt: this is the acknowledgement of a launch or a message."""

    text: str
    by_cli: bool = False  # the CLI woke its agent, as when a background command has ended


@dataclass(frozen=True)
class ToolStarted:
    tool: str
    summary: str  # one line for a person: the command, or the file
    #: The same for calls with the same input. Empty for a tool that only waits, and so repeats.
    digest: str = field(default="", compare=False)
    #: Its name in `agents/subagents.py`, if it has one there. Empty for one that acts on nothing.
    known_as: str = field(default="", compare=False)
    #: The whole command, the files (one a line), or the subagent that it starts.
    subject: str = field(default="", compare=False)


@dataclass(frozen=True)
class ToolFinished:
    tool: str
    summary: str
    fingerprint: str  # equal to that of the `Asked` that this call raised, if it raised one
    answers: tuple[str, ...] | None = None  # one per part, where the tool was a question


@dataclass(frozen=True)
class Choice:
    label: str
    description: str = ""


@dataclass(frozen=True)
class QuestionPart:
    text: str
    header: str = ""
    choices: tuple[Choice, ...] = ()
    multiple: bool = False


@dataclass(frozen=True)
class Asked:
    """The agent wants a choice or some text from a person."""

    parts: tuple[QuestionPart, ...]
    fingerprint: str
    route: Route = Route.REPLY


@dataclass(frozen=True)
class PermissionAsked:
    tool: str
    summary: str
    detail: str  # everything that would be allowed, for a person to judge
    fingerprint: str
    subject: str = ""  # the whole command, or the files; empty if "always" covers the whole tool
    route: Route = Route.REPLY
    leaves_sandbox: bool = False


class Failure(StrEnum):
    """Why the model's service ended a turn."""

    PASSING = "passing"  # an overload or a network failure
    LIMIT = "limit"  # the plan's usage limit
    LOGIN = "login"
    LASTING = "lasting"  # the same request would fail again


def failure_of_status(http_status: int | None) -> Failure:
    if http_status in (401, 403):
        return Failure.LOGIN
    is_refusal = http_status in range(400, 500) and http_status not in (408, 409, 425, 429)
    return Failure.LASTING if is_refusal else Failure.PASSING


@dataclass(frozen=True)
class PlanProposed:
    """The agent wants this plan approved before it writes code."""

    text: str  # Markdown
    route: Route = Route.REPLY
    fingerprint: str = PLAN


@dataclass(frozen=True)
class TurnEnded:
    last_message: str = ""
    error: str | None = None  # set when the model's service, not the agent, ended the turn
    failure: Failure | None = None  # what kind of error that is
    #: The ids of those still at work. None if the CLI does not say.
    subagents: tuple[str, ...] | None = field(default=None, compare=False)


@dataclass(frozen=True)
class TurnInterrupted:
    """A person pressed Esc."""


@dataclass(frozen=True)
class SubagentStarted:
    """The report says which."""


@dataclass(frozen=True)
class SubagentFinished:
    last_message: str = ""


Dialog = Asked | PermissionAsked
Signal = (
    ConversationStarted
    | PromptSubmitted
    | ToolStarted
    | ToolFinished
    | Asked
    | PermissionAsked
    | PlanProposed
    | TurnEnded
    | TurnInterrupted
    | SubagentStarted
    | SubagentFinished
)


@dataclass(frozen=True)
class Subagent:
    id: str
    name: str


@dataclass(frozen=True)
class Report:
    """One hook call, read. `signal` is None for a call that says nothing we act on."""

    signal: Signal | None
    conversation_id: str | None = None
    transcript_path: str | None = None
    subagent: Subagent | None = None  # which may go on after the main agent's turn has ended
    model: str | None = None
    #: What it adds to the conversation, beyond what a transcript will.
    entries: tuple[Entry, ...] = field(default=(), compare=False)

    @property
    def from_subagent(self) -> bool:
        return self.subagent is not None


def fingerprint(*texts: str) -> str:
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:32]
