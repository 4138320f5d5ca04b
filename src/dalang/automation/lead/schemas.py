from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from dalang.automation.lead.models import Action, ChainState, Result, Source
from dalang.core.validation import ONE_LINE, TEXT, Input, Output

Name = Annotated[str, Field(max_length=4096), ONE_LINE]
Prose = Annotated[str, Field(max_length=20_000), TEXT]
Remedy = Literal["revert", "follow-up"]


class OptInChange(Input):
    enabled: bool = Field(
        description="Switching a project on also switches on `lead.enabled`. It never lifts a "
        "pause."
    )
    permissions: bool = Field(
        False, description="It may allow or deny an agent's request for permission, one at a time."
    )
    land: bool = Field(False, description="It may queue a complete task for landing.")


class OptInOut(Output):
    project_id: str
    enabled: bool = False
    permissions: bool = False
    land: bool = False


class LeadStatus(Output):
    enabled: bool
    paused: bool
    reason: str | None = Field(description="Why it decides nothing now, for any project.")
    agent: str
    model: str | None
    effort: str | None
    deciding: int
    waiting: int
    projects: list[OptInOut]


class LeadQuestion(Input):
    question: Prose = Field(pattern=r"\S", description="What is to be decided.")
    context: Prose = Field("", description="What you know that the repository does not say.")
    options: list[Annotated[str, Field(max_length=500), ONE_LINE]] = Field(
        [], max_length=20, description="To choose among. With none, the answer is in words."
    )
    min_choices: int | None = Field(None, description="Default: 1.")
    max_choices: int | None = Field(None, description="Default: the minimum, or 1.")


class LeadAsk(LeadQuestion):
    project: Name
    task: Name | None = Field(
        None, description="A task whose text and changes the lead should see."
    )
    chain: Name | None = Field(
        None, description="An open chain to add to: the lead then sees its earlier steps."
    )


class NewChain(Input):
    project: Name


class Override(Input):
    choices: list[Annotated[str, Field(max_length=2000), TEXT]] = Field(
        [], max_length=100, description="Numbers or labels of its options."
    )
    text: Prose = Field("", description="An answer in words, or words to go with the choices.")
    then: Remedy | None = Field(
        None,
        description="If its task has landed: revert that, or add a task with your answer to the "
        "backlog.",
    )


class OptionOut(Output):
    label: str
    description: str
    action: Action | None = Field(description="What choosing it does.")


class OverrideOut(Output):
    choices: list[str]
    text: str
    by: str
    at: datetime
    effect: str


class DecisionOut(Output):
    id: str
    chain_id: str
    step: int
    project_id: str
    task_id: str | None
    run_id: str | None
    question_id: str | None
    source: Source
    title: str | None
    question: str
    options: list[OptionOut]
    min_choices: int
    max_choices: int
    agent: str
    model: str | None
    decision: str
    reason: str
    choices: list[str]
    action: str | None = Field(
        description="As stated or implied. It was taken only if the result is `decided`."
    )
    confidence: str | None
    references: list[str]
    missing: str | None = Field(description="A fact that the lead lacked, as a question to you.")
    result: Result
    notes: list[str] = Field(description="Why nothing was changed.")
    overrides: list[OverrideOut]
    asked_at: datetime
    created_at: datetime


class Advice(Output):
    id: str = Field(description="Of the decision, whose full text is in the trail.")
    chain_id: str
    result: Result = Field(description="Use the answer only if this is `decided`.")
    decision: str
    reason: str
    choices: list[str]
    confidence: str | None
    references: list[str]
    missing: str | None


class ChainOut(Output):
    id: str
    project_id: str
    opened_by: str
    state: ChainState
    reason: str | None
    created_at: datetime
    closed_at: datetime | None
    decisions: list[DecisionOut]
