"""The interface between Dalang and an agent CLI."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, ClassVar

from dalang.agents.catalog import ModelInfo, Skills
from dalang.agents.confinement import Needs
from dalang.agents.oneshot import OneShotReply, OneShotRequest
from dalang.agents.reach import Reach
from dalang.agents.records import Quota, Record
from dalang.agents.signals import Dialog, Report
from dalang.agents.subagents import SubagentSpec

Json = dict[str, Any]

#: The name under which a run's MCP server is given to the CLI. `dalang mcp` is registered under it
#: too, so that in a run the run's own takes its place, and no run gets that agent token.
MCP_SERVER = "dalang"
#: In the folder of a run: files from the user, which its agent may read without asking.
ATTACHMENTS = "attachments"
#: The agent's own note of what comes next, relative to the worktree.
CHECKPOINT_FILE = ".claude/WAL.md"
LONGEST_ARGUMENT = 128_000  # bytes; Linux refuses one of 128 KiB


class PermissionMode(StrEnum):
    AUTO = "auto"
    ASK = "ask"
    EDITS = "edits"
    BYPASS = "bypass"


@dataclass(frozen=True)
class OwnMode:
    """A permission mode that the user chose in the CLI's own settings."""

    name: str
    alike: Sequence[PermissionMode]  # those of ours that start the CLI in it anyway
    #: The one of ours under which it can be left as it is. None if it would confine less.
    kept_with: PermissionMode | None = None


@dataclass(frozen=True)
class Readiness:
    """What a probe found. A run can start unless there is a `problem`."""

    path: str | None = None
    version: str | None = None
    login: str | None = None  # which login a run would use, and so who pays
    problem: str | None = None  # the cause and the remedy
    warning: str | None = None


@dataclass(frozen=True)
class LaunchRequest:
    folder: Path  # the run's private folder: an adapter's files go here, never in the worktree
    cwd: Path
    repo: Path  # the project's main checkout, which the user said they trust
    git_dir: Path  # the repository's shared `.git`
    api_socket: Path
    prompt_file: Path | None  # None starts the CLI at an empty prompt
    instructions: str  # standing text, for the system prompt where the CLI has one
    permission_mode: PermissionMode
    free_commands: Sequence[str]  # shell commands that need no permission in `edits` mode
    hook_command: Sequence[str]  # forwards a hook and returns; spools it if the server is away
    held_hook_command: Sequence[str]  # the same, but waits for the server's reply however long
    mcp_command: Sequence[str]  # the run's MCP server, on stdio
    model: str | None = None  # this and the effort: None leaves it to the CLI
    effort: str | None = None
    #: The hook at a turn's end waits for the server's reply, however long that takes.
    holds_turn_end: bool = False
    #: Dalang retries a failed turn, so the CLI must not wait for its network without end.
    is_retried: bool = False
    variables: Mapping[str, str] = field(default_factory=dict)  # for the run's environment
    free_programs: Sequence[str] = ()  # like `free_commands`, with any arguments
    subagents: Sequence[SubagentSpec] = ()
    plans_first: bool = False  # begin in the CLI's own plan mode, where we can end that again
    resume: str | None = None  # the conversation to go on with
    reach: Reach | None = None  # None where its commands are not confined
    keeps_own_mode: bool = False  # see `OwnMode`
    python: Sequence[str] = (sys.executable, "-I", "-S")  # for a script of the adapter's
    sandboxed: bool = False  # by Dalang, and no sandbox of the CLI's own can start inside that


@dataclass(frozen=True)
class Launch:
    argv: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict)  # added to the run's environment
    stdin: Path | None = None  # a file to give as standard input, in place of the terminal
    typed: str = ""  # a first prompt to type into its input box, once that shows
    writes: Sequence[Path] = ()  # what it writes in the run's folder, all of which is there
    programs: Path | None = None  # a folder to put on its PATH, before the user's


@dataclass(frozen=True)
class StateFiles:
    """A folder where the CLI records what its hooks leave out, such as an Esc."""

    folder: Path


@dataclass(frozen=True)
class Screen:
    """The visible part of a pane. Its lines keep their colours and styles as escape codes."""

    lines: Sequence[str]
    cursor_x: int
    cursor_y: int
    cursor_visible: bool


class InputBox(StrEnum):
    EMPTY = "empty"
    FILLED = "filled"
    UNSEEN = "unseen"  # a dialog or a menu has the keyboard, or we cannot tell


class Adapter(ABC):
    """One configured agent: an `[agents.*]` entry, with the environment its runs get."""

    kind: ClassVar[str]
    default_command: ClassVar[Sequence[str]] = ()
    tested_version: ClassVar[str | None] = None
    #: Whether hooks report prompts and turns. Without them, only the exit says anything.
    has_hooks: ClassVar[bool] = True
    #: The tmux key that empties the input box and keeps its text within a person's reach.
    set_aside_key: ClassVar[str | None] = None
    #: Whether that text comes back by itself after the next prompt.
    restores_draft: ClassVar[bool] = False
    #: How often in a row the CLI heeds `continue_turn_reply`. None: always.
    most_continuations: ClassVar[int | None] = None
    #: Whether `dialog_key` can allow a request. Else a dialog can only be dismissed.
    allows_by_key: ClassVar[bool] = True
    #: The first version that can be given subagents. None if it has none.
    subagents_since: ClassVar[str | None] = None
    isolates_subagents: ClassVar[bool] = False
    #: Whether a subagent's end starts a new turn of an agent that is at rest.
    subagent_wakes_parent: ClassVar[bool] = False
    #: A variable that the CLI sets for its agent's commands, and not for its hooks or MCP servers.
    command_mark: ClassVar[str | None] = None
    #: The modes in which its commands run in a sandbox.
    confined_in: ClassVar[Sequence[PermissionMode]] = ()
    #: For its model, if the CLI does not say so itself.
    how_to_leave: ClassVar[str] = ""

    def __init__(self, name: str, command: Sequence[str], env: Mapping[str, str]) -> None:
        self.name, self.command, self.env = name, command, env
        #: The variables that the user wrote in its entry, as against those that it inherits.
        self.own_variables: Collection[str] = ()
        #: For a run in the sandbox: the folder where the CLI keeps its state, in place of its own.
        self.sandbox_folder: Path | None = None

    @abstractmethod
    async def probe(self, sandbox: Launch | None = None) -> Readiness:
        """Find the program, its version and its login. Never calls a model or raises.

        `sandbox` is the words to put before it, and its whole environment, to start it in one.
        """

    @abstractmethod
    async def prepare(self, request: LaunchRequest) -> Launch:
        """Write the run's own config files and say what to start. Safe to repeat."""

    def needs(self, folder: Path, *, personal: bool) -> Needs:
        """Inside the sandbox, with its state in `folder`. `personal` adds the user's own skills."""
        return Needs()

    def login_remedy(self) -> str:
        """What to do when the model's service refuses the login."""
        return "Log in again, and then try again."

    def own_mode(self, repo: Path) -> OwnMode | None:
        return None

    def private_files(self) -> list[Path]:
        """Its login, and whatever else of its own may hold a secret."""
        return []

    def records_of(self, cwd: Path, repo: Path) -> list[Path]:
        """Below its private files: what it keeps for one run's agent to read."""
        return []

    def login_variables(self) -> Sequence[str]:
        """As patterns."""
        return ()

    def one_shot(self, request: OneShotRequest) -> Launch:
        """What to start for one reply to a prompt on standard input."""
        return Launch(self.command)

    def read_one_shot(self, stdout: str) -> OneShotReply:
        return OneShotReply(stdout)

    async def list_models(self) -> list[ModelInfo]:
        """As the installed CLI gives them; empty if it does not. Never calls a model."""
        return []

    def installed_skills(self) -> Skills:
        return Skills()

    def mcp_servers(self, repo: Path | None) -> list[str]:
        """The names of those in the CLI's own settings and in the repository's."""
        return []

    def mcp_registration(self, command: Sequence[str], env: Mapping[str, str]) -> list[str]:
        """What to run to add `dalang mcp` to the user's own settings. Empty if it has none."""
        return []

    def mcp_removal(self) -> list[str]:
        return []

    def tool_calls_of(self, subagent: str) -> Json:
        """The fields by which a hook's input shows that this subagent is about to use a tool."""
        return {}

    def calls_of_tool(self, tool: str) -> Json:
        """The fields by which a hook's input shows that this tool is about to be used."""
        return {}

    def read_hook(self, payload: Json) -> Report:
        """Translate a hook's input. Unknown or malformed input yields an empty report."""
        return Report(None)

    def can_resume(self, conversation_id: str, transcript_path: str | None) -> bool:
        """Whether the CLI still has this conversation."""
        return False

    def state_files(self) -> StateFiles | None:
        return None

    def is_idle(self, conversation_id: str) -> bool:
        """Whether the state files show this conversation at its prompt. False when unsure."""
        return False

    # Usage, from the CLI's own records. These read files, so call them in a thread.

    def read_record(self, line: bytes) -> Record | None:
        """What one line of a transcript says about usage, if anything."""
        return None

    def subagent_transcripts(self, transcript: Path) -> list[Path]:
        """Those of a conversation's subagents that no hook names."""
        return []

    def conversation_in(self, transcript: Path) -> str | None:
        """The id of the conversation, or of the subagent, whose transcript this is."""
        return None

    def read_status(self, folder: Path) -> list[Record]:
        """What the CLI last reported into a run's folder."""
        return []

    def context_percent(self, folder: Path, transcript_path: str | None) -> float:
        """How full this conversation's context is. 0 when unsure."""
        return 0

    def latest_quota(self) -> Quota | None:
        """What the CLI last recorded of its plan's limits, in a run or outside one."""
        return None

    # The screen is looked at only around typing and dialogs, where hooks say too little.

    def input_box(self, screen: Screen) -> InputBox:
        return InputBox.UNSEEN

    def as_plain_words(self, text: str) -> str:
        """What to paste so that the CLI hands this text to its model and does not act on it."""
        return text

    def shows_needless_menu(self, screen: Screen) -> bool:
        """Whether a menu is open that decides nothing for a run, and that Escape closes."""
        return False

    def in_dialog(self, conversation_id: str, screen: Screen) -> bool | None:
        """Whether a dialog is open, which no hook says once it is answered. None when unsure."""
        return None

    def showing_dialog(self, screen: Screen, unsettled: Sequence[Dialog]) -> int | None:
        """Which of these has its dialog on the screen. None when unsure."""
        return None

    def dialog_key(self, *, allow: bool) -> str:
        """The tmux key that allows such a dialog's request once, or dismisses the dialog."""
        return "1" if allow else "Escape"

    # Replies to hooks. Each takes the hook's input and gives what the hook should print.

    def answer_reply(self, payload: Json, answers: Sequence[str]) -> Json:
        """Answer the hook that signalled `Asked`, with one text per part."""
        return {}

    def permission_reply(self, payload: Json, *, allow: bool, reason: str = "") -> Json:
        """Decide the hook that signalled `PermissionAsked`."""
        return {}

    def approve_plan_reply(self, payload: Json, folder: Path) -> Json:
        """End the plan mode of a `PlanProposed`, in the mode of the launch in this run folder."""
        return {}

    def deny_tool_reply(self, reason: str) -> Json:
        """Refuse the tool of a `ToolStarted`, and tell the model why."""
        return {}

    def continue_turn_reply(self, reason: str) -> Json:
        """Make the agent go on after `TurnEnded`, with this as its next instruction."""
        return {}
