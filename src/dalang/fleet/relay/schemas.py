from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from dalang.base.accounts.api import MadeOut
from dalang.core.validation import Input, Output
from dalang.runs.questions.api import QuestionOut
from dalang.runs.runs.api import RunStatus

#: Safe as a part of a path.
ID = r"[A-Za-z0-9_-]{1,64}"
RemoteId = Annotated[str, Field(pattern=f"^{ID}$")]
Grantable = Literal["runs:read", "runs:write", "runs:spawn", "tasks:lifecycle", "hosts:execute"]


class NewRelayGrant(Input):
    capabilities: list[Grantable] = Field(
        [], max_length=20, description="Every grant has `runs:read`."
    )
    logs: bool = Field(False, description="That machine also collects this server's log.")


class RelayGrantOut(MadeOut):
    machine: str
    capabilities: list[str]
    logs: bool
    granted_at: datetime


class PresentRun(Output):
    id: str
    project_id: str
    task_id: str | None
    title: str | None = Field(description="Its task's, from this machine's copy of the backlog.")
    flow: str | None
    phase: str | None
    agent: str
    started_at: datetime
    status: RunStatus
    status_since: datetime = Field(description="When this machine first heard of that status.")


class MachinePresence(Output):
    machine: str
    is_self: bool
    runs: list[PresentRun] = Field(description="The live ones, then the last few that ended.")
    omitted: int = Field(description="Runs that did not fit in its report.")
    granted: list[str] = Field(description="What it lets this machine do.")
    ships_logs: bool = Field(description="It lets this machine collect its server's log.")


class RemoteQuestion(QuestionOut):
    machine: str
    answerable: bool = Field(description="That machine has granted `runs:write`.")


class SilentMachine(Output):
    machine: str
    problem: str


class RemoteInbox(Output):
    questions: list[RemoteQuestion] = Field(description="Oldest first.")
    unreachable: list[SilentMachine] = Field(
        description="Machines that report open questions, and did not hand them over."
    )


class CollectedLog(Output):
    machine: str
    text: str = Field(description="JSON lines; the last 1 MiB.")
