from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from dalang.core.validation import TEXT, Input, Output
from dalang.crew.models import Phase
from dalang.crew.names import Prefix
from dalang.crew.ownership.globs import Globs
from dalang.crew.schemas import Color, Line, Role, Words
from dalang.crew.yaml_files import fold_keys
from dalang.runs.runs.api import AgentName, ModelChoice
from dalang.work.tasks.api import Caller


class Founding(ModelChoice, Caller):
    brief: Words | None = Field(None, description="What you can already say about the system.")


class Proposed(ModelChoice):
    """An entry of `proposed-agents.yaml`."""

    prefix: Prefix
    role: Role
    parent: Prefix | None = None
    project: AgentName | None = None
    owns: Globs = Field([])
    components: list[Line] = Field([], max_length=100)
    color: Color | None = None


class ProposalFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    agents: list[Annotated[Proposed, BeforeValidator(fold_keys)]] = Field(
        min_length=1, max_length=200
    )


class Element(Output):
    id: str
    label: str
    owner: str | None


class Blueprint(Output):
    phase: Phase
    paths: dict[str, str]
    spec: str | None
    architecture: str | None = Field(
        description="Its C4 diagrams have each element in its owner's colour."
    )
    elements: list[Element]
    proposal: list[Proposed]
    problem: str | None = Field(description="Why the proposal cannot be accepted.")


class Acceptance(Output):
    specialists: list[str]
    task_ids: list[str] = Field(description="These land the ownership file in each repository.")


class ImpactQuery(Input):
    paths: list[Annotated[str, Field(max_length=1000), TEXT]] = Field(
        [],
        max_length=1000,
        description="Files that would change. Default: those that you have changed.",
    )


class Impact(Output):
    owners: dict[str, list[str]] = Field(description="The paths of each owner.")
    unowned: list[str]
    components: list[Element] = Field(description="Of those owners.")
    dependents: list[Element] = Field(
        description="Others that use those components, directly or not."
    )
