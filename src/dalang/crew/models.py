from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.base.projects.api import Project, project_key
from dalang.core.events import Subjects
from dalang.core.tables import Base, Identified
from dalang.runs.runs.api import Process, Run, RunStatus, Wanted
from dalang.work.tasks.api import Stage, Task

OVERVIEW = "overview-"
#: The addresses that are no specialist's. None ends in a hyphen, so none can be taken.
PERSON, DALANG, DROPPED = "user", "dalang", "file"


class Phase(StrEnum):
    """How far `crew init` has come. It limits what `overview-` may write."""

    EXPLORING = "exploring"
    DESIGNING = "designing"
    WORKING = "working"


class State(StrEnum):
    UNSPAWNED = "unspawned"
    LIVE = "live"
    DEHYDRATED = "dehydrated"
    EXITED = "exited"


class Asker(StrEnum):
    """What an agent asks for is automation, with its caps and its need for tests."""

    PERSON = "person"
    AGENT = "agent"


class Parting(StrEnum):
    DEHYDRATE = "dehydrate"
    REFRESH = "refresh"


class Membership(Base):
    """A project's place in a crew. The crew goes by the id of the project that began it."""

    __tablename__ = "crew_projects"

    project_id: Mapped[str] = mapped_column(ForeignKey("projects.id"), primary_key=True)
    crew_id: Mapped[str] = mapped_column(index=True)
    #: Of the crew, so it is read from the first project's row.
    phase: Mapped[Phase] = mapped_column(default=Phase.WORKING)


class Specialist(Identified):
    __tablename__ = "specialists"
    __table_args__ = (UniqueConstraint("crew_id", "prefix"),)

    crew_id: Mapped[str]
    prefix: Mapped[str]
    parent: Mapped[str | None]
    project_id: Mapped[str] = project_key()
    role: Mapped[str]
    color: Mapped[str]
    #: The ids of its elements in the architecture's diagram.
    components: Mapped[list[str]] = mapped_column(default=list)
    agent: Mapped[str | None]
    model: Mapped[str | None]
    effort: Mapped[str | None]
    search_path: Mapped[str | None]
    created_at: Mapped[datetime]

    #: Its latest task: one branch, worktree and run, from a spawn to a wrap-up.
    task_id: Mapped[str | None] = mapped_column(ForeignKey("tasks.id"), index=True)
    # These three are intents, each cleared when it has been carried out.
    summoned_by: Mapped[Asker | None]
    parting: Mapped[Parting | None]
    wrap_up_by: Mapped[Asker | None]
    #: Why it is not starting, or why its wrap-up was refused.
    note: Mapped[str | None]
    refusals: Mapped[int] = mapped_column(default=0)
    #: The conversation that was last found nearly full, so that it is asked only once.
    full_conversation: Mapped[str | None]
    #: Of the context document as the worktree and the channel last agreed on it.
    context_hash: Mapped[str | None]
    #: The newest snapshot that was checked, and the files of others that it changes.
    checked_snapshot: Mapped[str | None]
    trespasses: Mapped[list[str]] = mapped_column(default=list)

    project: Mapped[Project] = relationship(lazy="joined")
    task: Mapped[Task | None] = relationship(lazy="selectin")

    @property
    def crew_task(self) -> Task | None:
        """Its task, unless that is over."""
        task = self.task
        if task is None or task.deleted_at or task.stage is Stage.CANCELLED:
            return None
        is_closed = task.is_landed and task.run is not None and task.run.wanted is Wanted.STOPPED
        return None if is_closed else task

    @property
    def run(self) -> Run | None:
        return self.crew_task.run if self.crew_task else None

    @property
    def state(self) -> State:
        if self.run is None:
            return State.EXITED if self.task else State.UNSPAWNED
        comes_back = self.run.status is RunStatus.INTERRUPTED
        return (
            State.DEHYDRATED if self.run.process is Process.ENDED and not comes_back else State.LIVE
        )

    def subjects(self) -> Subjects:
        run_id = self.task.run_id if self.task else None
        return Subjects(project_id=self.project_id, task_id=self.task_id, run_id=run_id)


class Assignment(Base):
    """A task of the backlog that was given to a specialist."""

    __tablename__ = "crew_assignments"

    task_id: Mapped[str] = mapped_column(ForeignKey("tasks.id"), primary_key=True)
    specialist_id: Mapped[str] = mapped_column(ForeignKey("specialists.id"), index=True)
    mail_id: Mapped[str] = mapped_column(ForeignKey("crew_mail.id"))
    #: The crew task whose wrap-up carries its work.
    crew_task_id: Mapped[str | None] = mapped_column("stint_id", index=True)


class Claim(Identified):
    """The oldest of a name holds it, and has an expiry. The others wait."""

    __tablename__ = "crew_claims"
    __table_args__ = (
        UniqueConstraint("crew_id", "name", "holder"),
        UniqueConstraint("crew_id", "name", "place"),
    )

    crew_id: Mapped[str]
    name: Mapped[str]
    holder: Mapped[str]
    place: Mapped[int]
    purpose: Mapped[str]
    seconds: Mapped[int]
    created_at: Mapped[datetime]
    expires_at: Mapped[datetime | None] = mapped_column(index=True)


class Issue(Identified):
    __tablename__ = "crew_issues"

    crew_id: Mapped[str] = mapped_column(index=True)
    reporter: Mapped[str]
    title: Mapped[str]
    detail: Mapped[str]
    key: Mapped[str | None] = mapped_column(index=True)
    created_at: Mapped[datetime]
    resolved_at: Mapped[datetime | None]
    resolution: Mapped[str | None]
