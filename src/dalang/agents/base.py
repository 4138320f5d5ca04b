"""The interface between Dalang and an agent CLI."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import ClassVar

from dalang.agents.catalog import Catalog
from dalang.agents.confinement import Confinement
from dalang.agents.hooks import Hooks
from dalang.agents.oneshot import OneShotReply, OneShotRequest
from dalang.agents.reach import Reach
from dalang.agents.records import Records
from dalang.agents.session import LiveRun, Session
from dalang.agents.subagents import SubagentSpec

#: The name under which a run's MCP server is given to the CLI. `dalang mcp` is registered under it
#: too, so that in a run the run's own takes its place, and no run gets that agent token.
MCP_SERVER = "dalang"
#: In the folder of a run: files from the user, which its agent may read without asking.
ATTACHMENTS = "attachments"
#: In the folder of a run, for as long as its plan has yet to be approved.
PLAN_GATE = "closed-for-plan"
#: The agent's own note of what comes next, relative to the worktree.
CHECKPOINT_FILE = ".claude/WAL.md"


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
    forks: bool = False  # in a copy of it, which has an id of its own
    reach: Reach | None = None  # None where its commands are not confined
    keeps_own_mode: bool = False  # see `OwnMode`
    python: Sequence[str] = (sys.executable, "-I", "-S")  # for a script of the adapter's
    launch_id: str = ""
    sandboxed: bool = False  # by Dalang, and no sandbox of the CLI's own can start inside that


@dataclass(frozen=True)
class Launch:
    argv: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict)  # added to the run's environment
    stdin: Path | None = None  # a file to give as standard input, in place of the terminal
    first_prompt: str = ""  # for its session to send, where the launch cannot carry it
    writes: Sequence[Path] = ()  # what it writes in the run's folder, all of which is there
    programs: Path | None = None  # a folder to put on its PATH, before the user's


class Adapter(ABC):
    """One configured agent: an `[agents.*]` entry, with the environment its runs get.

    It starts the agent. Each other job has a part, which a kind replaces if it can do that job.
    """

    kind: ClassVar[str]
    default_command: ClassVar[Sequence[str]] = ()
    tested_version: ClassVar[str | None] = None
    hooks: ClassVar[Hooks] = Hooks()
    records: ClassVar[Records] = Records()

    #: It reports each prompt and each turn's end. Without that, only its exit says anything.
    has_turns: ClassVar[bool] = False
    #: It is a model with standing instructions and skills. Any other gets only a prompt.
    takes_instructions: ClassVar[bool] = False
    #: It tells of each tool call beforehand, and obeys a refusal.
    reports_tools: ClassVar[bool] = False
    #: It has `records` of what it has spent, and may have a usage limit.
    reports_usage: ClassVar[bool] = False
    #: It opens dialogs of its own, some of which no signal announces.
    has_dialogs: ClassVar[bool] = False
    #: Its one-shots can be kept to reading one folder.
    confines_one_shots: ClassVar[bool] = False
    #: How often in a row the CLI obeys `ContinueTurn`. None: always.
    most_continuations: ClassVar[int | None] = None
    #: Whether `Session.answer` can allow a request. Else a dialog can only be dismissed.
    allows_in_dialog: ClassVar[bool] = True
    #: The first version that can be given subagents. None if it has none.
    subagents_since: ClassVar[str | None] = None
    isolates_subagents: ClassVar[bool] = False
    #: Whether a subagent's end starts a new turn of an agent that is at rest.
    subagent_wakes_parent: ClassVar[bool] = False
    #: A variable that the CLI sets for its agent's commands, and not for its hooks or MCP servers.
    command_mark: ClassVar[str | None] = None
    #: The modes in which its commands run in a sandbox.
    confined_in: ClassVar[Sequence[PermissionMode]] = ()
    #: It has no sandbox for its commands or its one-shots, so all of it goes into Dalang's.
    is_confined_whole: ClassVar[bool] = False
    #: Its probe starts the whole agent, which takes seconds.
    probes_slowly: ClassVar[bool] = False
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

    @abstractmethod
    def session(self, run: LiveRun) -> Session:
        """For talking to the agent that was started."""

    def login_remedy(self) -> str:
        """What to do when the model's service refuses the login."""
        return "Log in again, and then try again."

    def own_mode(self, repo: Path) -> OwnMode | None:
        return None

    def one_shot(self, request: OneShotRequest) -> Launch:
        """What to start for one reply to a prompt on standard input."""
        return Launch(self.command)

    def read_one_shot(self, stdout: str) -> OneShotReply:
        return OneShotReply(stdout)

    def can_resume(self, conversation_id: str, transcript_path: str | None) -> bool:
        """Whether the CLI still has this conversation."""
        return False

    @property
    def catalog(self) -> Catalog:
        return Catalog()

    @property
    def confinement(self) -> Confinement:
        return Confinement()
