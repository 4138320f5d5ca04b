"""Something that the lead is to decide, however it came in."""

from collections.abc import Sequence
from dataclasses import dataclass

from dalang.automation.lead.models import Action, Source
from dalang.base.projects.api import Project
from dalang.core.events import Subjects


@dataclass(frozen=True)
class Option:
    label: str
    description: str = ""
    #: What choosing it implies.
    action: Action | None = None
    #: The task that it stands for.
    task_id: str | None = None


@dataclass(frozen=True, kw_only=True)
class Case:
    source: Source
    project: Project
    question: str
    options: Sequence[Option] = ()
    min_choices: int = 0
    max_choices: int = 1
    actions: Sequence[Action] = (Action.ANSWER,)
    title: str | None = None
    task_id: str | None = None
    run_id: str | None = None
    question_id: str | None = None
    situation: str | None = None
    #: More for the agent to read, which the trail does not keep.
    context: str = ""

    def subjects(self) -> Subjects:
        return Subjects(project_id=self.project.id, task_id=self.task_id, run_id=self.run_id)
