"""The `[tasks]` table."""

from typing import Annotated, ClassVar

from pydantic import Field

from dalang.core.settings import Section, Settings
from dalang.core.validation import ANY_CASE, TEXT
from dalang.runs.methods.api import DEFAULT, method_named
from dalang.work.tasks.models import VerifyScope

Condition = Annotated[str, Field(max_length=4000), TEXT]


class TaskSettings(Section):
    table: ClassVar[str] = "tasks"

    method: Annotated[str, ANY_CASE] = Field(
        DEFAULT, description="The method of a task that names none: plain, superpowers or matt."
    )
    verify_scope: Annotated[VerifyScope, ANY_CASE] = Field(
        VerifyScope.CHANGED,
        description="What an agent is told to test: changed (what differs from the base commit) "
        "or full.",
    )
    goal_mode: bool = Field(
        False,
        description="Send an agent back to work until its phases, its plan and the verify command "
        "are through.",
    )
    goal_condition: Condition = Field(
        "", description="What else must hold in goal mode, in words. A model judges it."
    )

    def check(self, key: str, settings: Settings) -> None:
        if key == "method":
            method_named(self.method)
