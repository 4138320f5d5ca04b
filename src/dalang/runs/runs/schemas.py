from datetime import datetime
from typing import Literal

from pydantic import AliasPath, Field

from dalang.agents.base import PermissionMode
from dalang.core.validation import Input, Output
from dalang.runs.runs.choices import AgentName as AgentName
from dalang.runs.runs.choices import ModelChoice
from dalang.runs.runs.models import Cause, Continuity, Outcome, RunKind, RunStatus
from dalang.runs.runs.settings import Effort, Model


class AgentOut(Output):
    name: str
    kind: str
    is_default: bool
    path: str | None
    version: str | None
    login: str | None
    problem: str | None
    warning: str | None
    is_checking: bool = Field(False, description="Its first probe has not ended. Ask again soon.")


class ModelOut(Output):
    name: str
    label: str
    efforts: list[str]


class AgentModels(Output):
    agent: str
    model: str | None = Field(
        description="This and `effort` are the agent's defaults. Null leaves the choice to its CLI."
    )
    effort: str | None
    models: list[ModelOut] = Field(
        description="As the installed CLI lists them. It may take other names too."
    )
    efforts: list[str] = Field(description="Those of the CLI's own default model.")


class ModelDefaults(Input):
    """A field that is left out stays as it is; an empty one is removed."""

    model: Model | None = None
    effort: Effort | None = None


class RunOut(Output):
    id: str
    kind: RunKind
    title: str
    project_id: str
    task_id: str | None
    host_id: str | None
    agent: str
    model: str | None = Field(
        description="This and `effort` are null where the CLI's own default applies."
    )
    effort: str | None
    status: RunStatus
    status_since: datetime
    detail: str | None = Field(description="What it is doing while it starts, or why it ended.")
    last_message: str | None = Field(description="The agent's last words, shortened.")
    conversation_id: str | None
    exit_code: int | None
    draft: bool
    has_turns: bool = Field(
        description="Its agent tells what it says and does, and can be interrupted. A command "
        "has only its terminal."
    )
    launch_id: str
    cause: Cause = Field(
        validation_alias=AliasPath("launch", "cause"),
        description="Why its present launch was asked for: anything but `start` goes on with "
        "earlier work.",
    )
    continuity: Continuity | None = Field(
        validation_alias=AliasPath("launch", "continuity"),
        description="Whether its present launch began afresh, in the same conversation or from "
        "the checkpoint.",
    )
    continuity_note: str | None = Field(validation_alias=AliasPath("launch", "note"))
    login: str | None = Field(validation_alias=AliasPath("launch", "login"))
    permission_mode: PermissionMode | None = Field(
        validation_alias=AliasPath("launch", "permission_mode"),
        description="The one that its present launch runs in.",
    )
    permission_note: str | None = Field(
        validation_alias=AliasPath("launch", "permission_note"),
        description="Why that differs from the default, or from the one in its CLI's own settings.",
    )
    sandboxed: bool = Field(validation_alias=AliasPath("launch", "sandboxed"))
    created_at: datetime


class LaunchOut(Output):
    id: str
    run_id: str
    agent: str
    model: str | None
    effort: str | None
    cause: Cause
    continuity: Continuity | None
    note: str | None
    outcome: Outcome
    exit_code: int | None
    requested_at: datetime
    started_at: datetime | None
    ended_at: datetime | None
    reconciled: bool = Field(
        description="Its terminal was found gone. Nobody saw it end, so it has no `ended_at` and "
        "no duration."
    )


class HistoryEntry(LaunchOut):
    project_id: str
    task_id: str | None
    title: str


class Resumption(Input):
    agent: AgentName | None = Field(
        None, description="Another agent or account, which takes over from the checkpoint."
    )


class RunLog(Output):
    run_id: str
    launch_id: str
    text: str = Field(description="Plain text; the last 1 MiB.")


class Told(Output):
    """Exactly what Dalang gave one launch. Later words are among the run's messages."""

    run_id: str
    launch_id: str
    instructions: str = Field(description="Standing text, added to the CLI's system prompt.")
    prompt: str = Field(description="Its first message.")


class NewTerminal(ModelChoice):
    project: AgentName
    kind: Literal["agent", "shell"]
