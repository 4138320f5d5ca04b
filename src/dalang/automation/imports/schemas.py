from typing import Annotated, Literal

from pydantic import Field

from dalang.core.validation import TEXT, Input, Output
from dalang.work.tasks.api import Flow, Priority, Title

LARGEST_FILE = 16 * 1024 * 1024


class NewImport(Input):
    content: Annotated[str, Field(max_length=LARGEST_FILE), TEXT] = Field(
        description="A Markdown checklist or plan, CSV with a header, or a tracker's JSON."
    )
    file: Title | None = Field(
        None, description="Its path in the repository, which is named to agents."
    )
    preview: bool = Field(False, description="Only say what would be added.")


class ImportedRow(Output):
    line: int
    title: str
    action: Literal["add", "skip", "refuse"]
    note: str | None = Field(
        None, description="Why it is skipped or refused, or what of it could not be taken."
    )
    body: str = ""
    flow: Flow = Flow.QUICK
    priority: Priority = Priority.MEDIUM
    agent: str | None = None
    after: list[str] = Field(default=[], description="The titles of the tasks that it comes after.")
    task_id: str | None = None


class ImportOut(Output):
    rows: list[ImportedRow]
    notes: list[str]
    added: int = Field(description="0 for a preview.")
    counted_by: Literal["line", "entry"] = Field(
        description="What a row's `line` counts. In JSON, it is the row's place in the list."
    )
