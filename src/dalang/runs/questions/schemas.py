from datetime import datetime
from typing import Annotated

from pydantic import Field

from dalang.core.tables import new_id
from dalang.core.validation import ONE_LINE, TEXT, Input, Output
from dalang.runs.questions.models import AnsweredIn, Delivery, QuestionKind, QuestionState

LONGEST_TEXT = 20_000


class Ask(Input):
    text: Annotated[str, Field(max_length=LONGEST_TEXT), TEXT] = Field(
        description="The question, with all that a person needs to know to answer it."
    )
    choices: list[Annotated[str, Field(max_length=500), ONE_LINE]] = Field(
        [],
        max_length=20,
        description="Suggested answers. The person may also answer in their own words.",
    )


class KeyedAsk(Ask):
    key: str = Field(
        default_factory=new_id,
        pattern=r"^[\w-]{1,64}$",
        description="Made by the caller and sent with every retry, so that they are all one "
        "question.",
    )


class HostRequest(Input):
    host: str = Field(max_length=260, pattern=r"^[a-z0-9_.-]+(:[0-9]+)?$")


class Answer(Input):
    answers: list[Annotated[str, Field(max_length=LONGEST_TEXT), TEXT]] = Field(
        min_length=1,
        max_length=1000,
        description="One for each part: a choice's number or label, or any text. For a "
        "permission: allow, always, or deny and a reason. For a plan: approve, or the comments "
        "to send it back with.",
    )


class ChoiceOut(Output):
    label: str
    description: str


class PartOut(Output):
    text: str
    header: str
    choices: list[ChoiceOut]
    multiple: bool = Field(description="Several choices may be picked, with commas between them.")


class QuestionOut(Output):
    id: str
    run_id: str
    task_id: str | None
    project_id: str
    title: str = Field(description="Its run's.")
    kind: QuestionKind
    text: str = Field(description="Of every part, one to a line.")
    choices: list[str] = Field(description="Of the first part.")
    parts: list[PartOut]
    detail: str = Field(
        description="For a permission, all that would be allowed. For a plan, its Markdown. Show "
        "it too."
    )
    state: QuestionState
    created_at: datetime
    closed_at: datetime | None
    answer: str | None = Field(description="Of every part, one to a line.")
    answers: list[str]
    reason: str | None = Field(
        description="Why it was denied, sent back or closed, or why its answer did not arrive. On "
        "an open one: its last answer had no effect."
    )
    answered_by: str | None
    answered_in: AnsweredIn | None
    delivery: Delivery | None


class RuleOut(Output):
    id: str
    project_id: str
    tool: str = Field(description="A tool's name, or `Network`.")
    subject: str = Field(
        description="The exact command or files, a command's first words and `*`, or a host. "
        "Empty: any use."
    )
    created_by: str
    created_at: datetime
