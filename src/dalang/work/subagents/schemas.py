import hashlib
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from dalang.core.validation import ONE_LINE, TEXT, Input, Output
from dalang.runs.runs.api import AgentName, Effort, Model
from dalang.work.subagents.models import Rating
from dalang.work.tasks.api import Flow

Name = Annotated[str, Field(max_length=40, pattern=r"^[a-z][a-z0-9]*(-[a-z0-9]+)*$")]
Description = Annotated[str, Field(max_length=300), ONE_LINE]
Prompt = Annotated[str, Field(min_length=1, max_length=10_000), TEXT]
Tools = Annotated[list[Annotated[str, Field(max_length=100)]], Field(max_length=100)]
Mentions = Annotated[list[Name], Field(max_length=20)]
Turns = Annotated[int, Field(ge=1, le=500)]
Runtime = Literal["any", "claude", "codex"]


class Policy(StrEnum):
    SHARED = "shared"  # it works in its parent's worktree, with its parent's rights
    READ_ONLY = "read-only"
    ISOLATED = "isolated-worktree"


class Definition(Output):
    description: str = Field(description="What its parent reads to decide when to use it.")
    prompt: str
    enabled: bool = True
    policy: Policy = Policy.SHARED
    runtime: Runtime = "any"
    tools: list[str] | None = Field(
        None, description='Null: the default set. Empty: none. `["*"]`: all.'
    )
    mentions: list[str] = Field([], description="The subagents that it may delegate to.")
    model: str | None = None
    effort: str | None = None
    max_turns: int | None = None

    def fingerprint(self) -> str:
        behaviour = set(Definition.model_fields) - {"enabled", "runtime"}
        return hashlib.sha256(self.model_dump_json(include=behaviour).encode()).hexdigest()[:8]


class SubagentOut(Definition):
    name: str
    project_id: str | None
    origin: Literal["built-in", "edited", "global", "project"] = Field(
        description="`edited` is a built-in one with changes."
    )
    shadows: bool = Field(description="It stands in for a global one of its name.")
    definition_hash: str
    unavailable: dict[str, str] = Field(description="By CLI: why its runs do not get this one.")


class SubagentChange(Input):
    """A field that is left out stays as it is, and is not checked. Null resets one."""

    description: Description | None = None
    prompt: Prompt | None = None
    enabled: bool | None = None
    policy: Policy | None = None
    runtime: Runtime | None = None
    tools: Tools | None = None
    mentions: Mentions | None = None
    model: Model | None = None
    effort: Effort | None = None
    max_turns: Turns | None = None


class NewSubagent(SubagentChange):
    name: Name


class CatalogModel(Output):
    name: str
    cli: str
    efforts: list[str]
    aliases: list[str]


class Catalog(Output):
    tools: list[str] = Field(
        description="With the MCP servers that the CLIs' and the repository's settings name."
    )
    default_tools: list[str]
    reading_tools: list[str] = Field(description="Those that a read-only subagent may have.")
    models: list[CatalogModel]


class PhaseChoice(Input):
    model: Model | None = None
    effort: Effort | None = None


class NewOrchestration(Input):
    agent: AgentName | None = None
    phases: dict[str, PhaseChoice] = Field(
        {}, max_length=20, description="A phase that is left out runs on the coordinator's model."
    )


class PhaseOut(Output):
    phase: str
    model: str | None = None
    effort: str | None = None


class OrchestrationOut(Output):
    flow: Flow
    agent: str
    enabled: bool
    phases: list[PhaseOut]


class InvocationOut(Output):
    id: str
    name: str
    run_id: str
    task_id: str | None
    cli: str
    model: str | None
    definition_hash: str
    started_at: datetime
    finished_at: datetime | None
    report: str | None
    rating: Rating | None
    rated_by: str | None


class NewRating(Input):
    rating: Rating


class Metric(Output):
    name: str
    cli: str
    model: str | None
    definition_hash: str
    invocations: int
    rated: int
    pending: int
    rework: int = Field(description="Of the rated ones.")


class EvalCase(Output):
    id: str
    subagent: str
    job: str


class EvalRequest(Input):
    agent: AgentName | None = None
    project: AgentName | None = Field(
        None, description="Use this project's version of the subagent."
    )


class EvalResult(EvalCase):
    agent: str
    model: str | None
    definition_hash: str
    passed: bool
    checks: dict[str, bool]
    report: str | None
    problem: str | None
    seconds: float
