from pydantic import Field

from dalang.core.validation import Output


class Updated(Output):
    task_id: str
    base: str = Field(description="The branch, or the task, that it now builds on.")
    changed: bool = Field(description="False if it was up to date.")
    conflicts: list[str] = Field(description="The merge is left open in its worktree for these.")
    sent_to_agent: bool = Field(description="Its agent has been asked to resolve them.")
    note: str | None
