"""Which agent, model and effort something runs with."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from dalang.core.settings import Section, Settings
from dalang.core.validation import ONE_LINE, Input
from dalang.runs.runs.settings import AgentSettings, Effort, Model, known_agent

_BLANK_IS_UNSET = BeforeValidator(lambda value: None if value == "" else value)
AgentName = Annotated[str, Field(max_length=100), ONE_LINE]


class ModelChoice(Input):
    agent: Annotated[AgentName | None, _BLANK_IS_UNSET] = None
    model: Annotated[Model | None, _BLANK_IS_UNSET] = Field(
        None,
        description="Any name that the agent's CLI takes. Default: that of `[agents.NAME]`, else "
        "the CLI's.",
    )
    effort: Annotated[Effort | None, _BLANK_IS_UNSET] = Field(
        None, description="One that the model does not offer becomes the nearest that it does."
    )


class ModelSection(Section):
    """The base of a settings table for a job that may have a model of its own."""

    agent: str = Field("", description="Empty: the usual agent.")
    model: Model = Field("", description="Empty: that agent's default.")
    effort: Effort = Field("", description="Empty: that agent's default.")

    def check(self, key: str, settings: Settings) -> None:
        if key == "agent" and self.agent:
            known_agent(settings, self.agent)

    @property
    def choice(self) -> ModelChoice:
        return ModelChoice(agent=self.agent, model=self.model, effort=self.effort)


def with_defaults(settings: Settings, agent: str, choice: ModelChoice | None = None) -> ModelChoice:
    """What was left open comes from `[agents.NAME]`; what is open there too is up to the CLI."""
    entry, choice = settings.of(AgentSettings).entries().get(agent), choice or ModelChoice()
    return ModelChoice(
        agent=agent,
        model=choice.model or (entry.model if entry else None),
        effort=choice.effort or (entry.effort if entry else None),
    )
