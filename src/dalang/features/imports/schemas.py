from typing import Annotated, Literal

from pydantic import Field

from dalang.core.validation import TEXT, Input, Output
from dalang.features.tasks.models import Flow, Priority

LARGEST_FILE = 4 * 1024 * 1024


class NewImport(Input):
    content: Annotated[str, Field(max_length=LARGEST_FILE), TEXT]
    """A Markdown checklist, or CSV with a header."""
    preview: bool = False
    """Only say what would be added."""


class ImportedRow(Output):
    line: int
    title: str
    action: Literal["add", "skip", "refuse"]
    note: str | None = None
    """Why it is skipped or refused."""
    body: str = ""
    flow: Flow = Flow.QUICK
    priority: Priority = Priority.MEDIUM
    agent: str | None = None
    after: list[str] = Field(default=[])
    """The titles of the tasks that it comes after."""
    task_id: str | None = None


class ImportOut(Output):
    rows: list[ImportedRow]
    notes: list[str]
    added: int
    """0 for a preview."""
