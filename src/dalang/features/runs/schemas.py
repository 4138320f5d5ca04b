from datetime import datetime
from typing import Literal

from pydantic import AliasPath, Field

from dalang.core.validation import Input, Output
from dalang.features.runs.choices import AgentName as AgentName
from dalang.features.runs.choices import ModelChoice
from dalang.features.runs.models import Cause, Continuity, Outcome, RunKind, RunStatus


class AgentOut(Output):
    name: str
    kind: str
    is_default: bool
    path: str | None
    version: str | None
    login: str | None
    problem: str | None
    warning: str | None


class RunOut(Output):
    id: str
    kind: RunKind
    title: str
    project_id: str
    task_id: str | None
    agent: str
    model: str | None
    """This and `effort` are null where the CLI's own default applies."""
    effort: str | None
    status: RunStatus
    status_since: datetime
    detail: str | None
    """What it is doing while it starts, or why it ended."""
    last_message: str | None
    """The agent's last words, shortened."""
    conversation_id: str | None
    exit_code: int | None
    draft: bool
    launch_id: str
    continuity: Continuity | None = Field(validation_alias=AliasPath("launch", "continuity"))
    """Whether its present launch began afresh, in the same conversation or from the checkpoint."""
    continuity_note: str | None = Field(validation_alias=AliasPath("launch", "note"))
    login: str | None = Field(validation_alias=AliasPath("launch", "login"))
    created_at: datetime


class LaunchOut(Output):
    id: str
    run_id: str
    agent: str
    cause: Cause
    continuity: Continuity | None
    note: str | None
    outcome: Outcome
    exit_code: int | None
    requested_at: datetime
    started_at: datetime | None
    ended_at: datetime | None


class HistoryEntry(LaunchOut):
    project_id: str
    task_id: str | None
    title: str


class Resumption(Input):
    agent: AgentName | None = None
    """Another agent or account, which takes over from the checkpoint."""


class RunLog(Output):
    run_id: str
    launch_id: str
    text: str
    """Plain text; the last 1 MiB."""


class NewTerminal(ModelChoice):
    project: AgentName
    kind: Literal["agent", "shell"]
