from datetime import datetime
from enum import StrEnum
from pathlib import Path

from sqlalchemy import ForeignKey, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.agents.base import PermissionMode
from dalang.agents.registry import ADAPTERS
from dalang.base.projects.api import Project, project_key
from dalang.core.actors import Capability
from dalang.core.events import Subjects
from dalang.core.home import Home
from dalang.core.tables import Base, Identified
from dalang.runs.worktrees.api import Worktree


class RunKind(StrEnum):
    TASK = "task"
    SPECIALIST = "specialist"  # its task is one crew task of a crew's member
    AGENT = "agent"  # a plain agent terminal in the repository
    SHELL = "shell"
    OPERATOR = "operator"  # it works through the API, from an empty folder
    HOST = "host"  # it works on a server, likewise


class Wanted(StrEnum):
    """What should be, as against `Process`, which is what is."""

    RUNNING = "running"
    PARKED = "parked"
    STOPPED = "stopped"


class Process(StrEnum):
    PENDING = "pending"
    LIVE = "live"
    ENDED = "ended"


class RunStatus(StrEnum):
    STARTING = "starting"
    WORKING = "working"
    WAITING = "waiting"
    IDLE = "idle"
    COMPLETE = "complete"
    PARKED = "parked"
    EXITED = "exited"
    FAILED = "failed"
    INTERRUPTED = "interrupted"


#: The statuses in which a live run may be between two turns.
AT_REST = (RunStatus.WAITING, RunStatus.IDLE, RunStatus.COMPLETE)


class Holdup(StrEnum):
    """What a run waits for between two turns, for a stated time and with nobody needed."""

    BACKGROUND = "background"  # its commands or subagents
    RETRY = "retry"  # of a turn that the model's service failed


class Cause(StrEnum):
    """Why a launch was asked for."""

    START = "start"
    RESUME = "resume"
    RECOVERY = "recovery"
    MESSAGE = "message"
    FOLLOW_UP = "follow_up"  # a message after its work was over, which is then its prompt
    HANDOVER = "handover"
    REFRESH = "refresh"  # its context was nearly full


class Continuity(StrEnum):
    """What a launch knows of the work before it."""

    FRESH = "fresh"
    CONVERSATION = "conversation"
    CHECKPOINT = "checkpoint"


class Outcome(StrEnum):
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"
    INTERRUPTED = "interrupted"
    STOPPED = "stopped"
    PARKED = "parked"


class Run(Identified):
    """Keeps its id across relaunches; each of those is a `Launch`."""

    __tablename__ = "runs"

    kind: Mapped[RunKind]
    title: Mapped[str]
    project_id: Mapped[str] = project_key()
    task_id: Mapped[str | None] = mapped_column(index=True)
    worktree_id: Mapped[str | None] = mapped_column(ForeignKey("worktrees.id"), index=True)
    agent: Mapped[str]
    #: The adapter that read its hooks at launch, whatever `config.toml` says since.
    agent_kind: Mapped[str]
    #: Fixed when it is made, or handed to another agent. None: the CLI's own default.
    model: Mapped[str | None]
    effort: Mapped[str | None]
    #: Its task's, for its next launch. None: the project's.
    permission_mode: Mapped[PermissionMode | None]
    #: What a shell runs in place of a prompt, with the environment of `agent`.
    script: Mapped[str | None]
    #: The server that it works on, or that it is the console of.
    host_id: Mapped[str | None] = mapped_column(index=True)
    created_at: Mapped[datetime] = mapped_column(index=True)

    wanted: Mapped[Wanted]
    process: Mapped[Process] = mapped_column(index=True)
    launch_id: Mapped[str]
    token_hash: Mapped[str | None] = mapped_column(unique=True)
    conversation_id: Mapped[str | None]
    transcript_path: Mapped[str | None]
    #: That conversation is the user's own, so a launch goes on in a copy of it.
    forks: Mapped[bool] = mapped_column(default=False, server_default=false())
    exit_code: Mapped[int | None]

    # Facts about the live process. `status` follows from them.
    acknowledged: Mapped[bool] = mapped_column(default=False)  # it took its first prompt
    busy: Mapped[bool] = mapped_column(default=False)
    waiting: Mapped[bool] = mapped_column(default=False)
    holdup: Mapped[Holdup | None]
    complete: Mapped[bool] = mapped_column(default=False)
    draft: Mapped[bool] = mapped_column(default=False)  # a person typed and has not sent it

    status: Mapped[RunStatus] = mapped_column(index=True)
    status_since: Mapped[datetime]
    detail: Mapped[str | None]
    last_message: Mapped[str | None]

    project: Mapped[Project] = relationship(lazy="joined")
    worktree: Mapped[Worktree | None] = relationship(lazy="joined")
    launch: Mapped["Launch"] = relationship(
        primaryjoin="foreign(Run.launch_id) == Launch.id", lazy="joined", viewonly=True
    )

    @property
    def is_over(self) -> bool:
        """Stopped, failed or exited: only a resume brings it back."""
        return self.wanted is Wanted.STOPPED or self.status in (RunStatus.EXITED, RunStatus.FAILED)

    @property
    def has_turns(self) -> bool:
        return ADAPTERS[self.agent_kind].has_turns

    @property
    def is_console(self) -> bool:
        return self.kind is RunKind.SHELL and self.host_id is not None

    @property
    def has_scratch_folder(self) -> bool:
        """It has an empty folder, and nothing to do with its project's repository."""
        return self.kind in (RunKind.OPERATOR, RunKind.HOST)

    @property
    def capabilities_needed(self) -> tuple[Capability, ...]:
        """What it takes to type in it, message, answer or resume it, beyond the usual."""
        return (Capability.HOSTS_EXECUTE,) if self.host_id else ()

    def cwd(self, home: Home) -> Path:
        if self.has_scratch_folder:
            return home.runs / self.id / "desk"
        return self.worktree.path(home) if self.worktree else Path(self.project.path)

    def subjects(self) -> Subjects:
        return Subjects(project_id=self.project_id, task_id=self.task_id, run_id=self.id)


class Launch(Identified):
    """One process of a run: a row of its history."""

    __tablename__ = "launches"

    run_id: Mapped[str] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), index=True)
    agent: Mapped[str]
    cause: Mapped[Cause]
    #: As the process was started with them, whatever the project says since.
    permission_mode: Mapped[PermissionMode | None]
    permission_note: Mapped[str | None]
    free_commands: Mapped[list[str]] = mapped_column(default=list)
    sandboxed: Mapped[bool] = mapped_column(default=False, server_default=false())
    continuity: Mapped[Continuity | None]
    #: Why it did not go on in the earlier conversation, where there was one.
    note: Mapped[str | None]
    model: Mapped[str | None]
    effort: Mapped[str | None]
    #: Which login the CLI used, and so who paid.
    login: Mapped[str | None]
    outcome: Mapped[Outcome] = mapped_column(default=Outcome.RUNNING)
    exit_code: Mapped[int | None]
    requested_at: Mapped[datetime] = mapped_column(index=True)
    started_at: Mapped[datetime | None]
    #: None for a process that vanished, as nobody saw when.
    ended_at: Mapped[datetime | None]

    @property
    def reconciled(self) -> bool:
        return self.outcome is not Outcome.RUNNING and self.ended_at is None


class HookDelivery(Base):
    """A hook call that was taken in, so that its copy in the spool is not taken in again."""

    __tablename__ = "hook_deliveries"

    run_id: Mapped[str] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    id: Mapped[str] = mapped_column(primary_key=True)
