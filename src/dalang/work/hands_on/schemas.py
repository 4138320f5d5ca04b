from datetime import datetime
from typing import Annotated

from pydantic import Field

from dalang.core.validation import TEXT, Input, Output
from dalang.runs.runs.api import AgentName
from dalang.work.tasks.api import Prose, TaskDetail, Title

Checkout = Annotated[
    Annotated[str, Field(max_length=4096), TEXT] | None,
    Field(description="One of your own worktrees of the project. Default: its main checkout."),
]


class TaskFolder(Output):
    path: str


class ShellVariables(Output):
    variables: dict[str, str] = Field(
        description="Those in which the worktree's environment differs from the project's."
    )


class NewTry(Input):
    checkout: Checkout = None
    confirm: bool = Field(False, description="As for an undo, of the try that this one replaces.")


class TryOut(Output):
    task_id: str
    checkout: str
    files: list[str]
    replaced: list[str] = Field(
        description="Files in which your changes clash with the task's. They are the task's until "
        "the undo."
    )
    left_out: list[str] = Field(description="Submodules, and what no snapshot can hold.")


class Undone(Output):
    task_id: str
    checkout: str
    copies: str | None = Field(
        description="A folder with your versions of the files that could not keep your edits."
    )


class OwnConversation(Output):
    id: str
    agent: str
    last_used: datetime
    opening: str = Field(description="The start of its first prompt.")


class Adoptable(Output):
    checkout: str
    branch: str | None
    files: list[str]
    left_out: list[str] = Field(description="What `copy` brings, caches, and nested repositories.")


class Adoption(Input):
    checkout: Checkout = None
    title: Title | None = Field(None, description="Default: to finish the changes.")
    body: Prose | None = None
    agent: AgentName | None = None
    conversation: Annotated[str, Field(max_length=100), TEXT] | None = Field(
        None, description="The id of one of your own, or `latest`. The agent goes on in a copy."
    )
    start: bool = True


class Adopted(TaskDetail):
    files: list[str]
    left_out: list[str] = Field(description="Changes that were not copied.")
