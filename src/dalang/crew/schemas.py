from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, Field

from dalang.core.validation import ONE_LINE, TEXT, Input, Output
from dalang.crew.models import Phase, State
from dalang.crew.names import Prefix
from dalang.runs.runs.api import AgentName, ModelChoice, RunStatus
from dalang.work.tasks.api import Caller

Line = Annotated[str, Field(max_length=200), ONE_LINE]
Words = Annotated[str, Field(max_length=20_000), TEXT]
Role = Annotated[str, Field(max_length=2000), TEXT]
Color = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$"), AfterValidator(str.lower)]
ClaimName = Annotated[str, Field(max_length=100), ONE_LINE, AfterValidator(str.casefold)]
#: Makes all the retries of one request count once.
Key = Annotated[str, Field(max_length=100), TEXT]


class Recruit(ModelChoice):
    prefix: Prefix = Field(description="Its name, such as `api-`.")
    role: Role | None = Field(None, description="What it owns, in a sentence or two.")
    brief: Words | None = Field(None, description="Its first piece of work, sent as mail.")
    project: AgentName | None = Field(
        None, description="The repository that it works in, if the crew has several."
    )


class NewSpecialist(Recruit, Caller):
    parent: Prefix | None = Field(
        None, description="Default: `overview-`. A specialist spawns beneath itself."
    )
    must_be_new: bool = Field(
        False, description="Refuse a prefix that the crew has, rather than start that specialist."
    )
    key: Key | None = None


class SpecialistChange(Input):
    role: Role | None = None
    color: Color | None = None


class SpecialistOut(Output):
    prefix: str
    crew_id: str
    parent: str | None
    project_id: str
    role: str
    color: str
    components: list[str]
    state: State
    status: RunStatus | None = Field(description="Of its run.")
    agent: str | None
    has_turns: bool = Field(
        description="False for a command agent, which never says that it is idle."
    )
    task_id: str | None = Field(
        description="Its latest task, which is reviewed and landed like any task."
    )
    run_id: str | None
    branch: str | None
    worktree: str | None
    wrapping_up: bool
    dehydrating: bool
    note: str | None = Field(
        description="Why it is not starting, or why its wrap-up was refused or waits."
    )
    unread: int
    trespasses: list[str] = Field(
        description="Files of others that it has changed without approval."
    )
    assigned: list[str] = Field(description="The ids of the open tasks that it was given.")


class CrewOut(Output):
    id: str
    projects: list[str]
    phase: Phase
    channel: str = Field(
        description="The git repository that holds its mail and context documents."
    )
    specialists: list[SpecialistOut] = Field(description="Each comes after its parent.")
    unread: int = Field(description="The mail that waits for a person.")
    open_issues: int


class Joining(Input):
    project: AgentName = Field(description="The one that joins.")


class WrapUp(Input):
    unfinished: list[Line] = Field(
        default=[],
        max_length=200,
        description="The ids of tasks that it was given and that this work does not finish.",
    )


class NewAssignment(Input):
    task_id: Line
    prefix: Prefix | None = Field(
        None, description="Default: the owner of the paths that the task names, else `overview-`."
    )


class ContextDocument(Output):
    prefix: str
    text: str | None
    saved_at: datetime | None


class ClaimRef(Input):
    name: ClaimName = Field(description="A shared environment, such as `staging`.")


class NewClaim(ClaimRef):
    seconds: int = Field(
        600, ge=1, le=86_400, description="How long the lease lasts without a heartbeat."
    )
    purpose: Line | None = None


class ClaimOut(Output):
    name: str
    holder: str | None
    purpose: str
    expires_at: datetime | None
    waiting: list[str] = Field(description="First come, first served.")
    granted: bool = Field(description="Whether the caller holds it.")


class IssueReport(Input):
    title: Line
    detail: Words = ""


class NewIssue(IssueReport):
    key: Key | None = None


class Resolution(Input):
    text: Words = ""


class IssueOut(Output):
    id: str
    reporter: str
    title: str
    detail: str
    created_at: datetime
    resolved_at: datetime | None
    resolution: str | None
