from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from dalang.agents.conversation import ItemKind, ToolStatus
from dalang.core.http import LARGEST_PAGE
from dalang.core.validation import Input, Output
from dalang.runs.questions.api import QuestionOut

Number = Annotated[int, Field(ge=0, lt=2**63)]


class Span(Input):
    limit: int = Field(200, ge=1, le=LARGEST_PAGE)
    before: Number | None = Field(None, description="Only items that come before this one.")
    since: Number | None = Field(
        None,
        description="Only items that were added or changed after this revision. If there are over "
        "`limit`, those with the lowest revisions.",
    )
    under: Number | None = Field(None, description="The items of this call's subagent instead.")
    kind: ItemKind | None = Field(None, description="Only items of this kind.")
    full: bool = Field(False, description="Do not cut long input, output and diffs.")


class ItemOut(Output):
    id: int
    at: datetime = Field(description="Items are in the order of this, and then of `id`.")
    revision: int = Field(description="It rises in the run with every change of an item.")
    kind: ItemKind
    text: str = Field(description="Markdown. For a tool, one line: its command, or its file.")
    author: str | None = Field(description="Who sent a `user` item, if it was sent as a message.")
    name: str | None = Field(description="The tool's.")
    input: dict[str, Any] | None
    output: str | None
    diff: str | None = Field(description="What an edit changed, as a unified diff.")
    status: ToolStatus | None
    steps: int = Field(description="How many items its subagent has. Ask for them with `under`.")
    is_cut: bool = Field(False, description="The item's own route has more of it.")
    question: QuestionOut | None = Field(
        None,
        description="Of a `question` or a `plan` to approve, with the answer and its giver.",
    )
