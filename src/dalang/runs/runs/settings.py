"""The `[runs]` and `[agents.*]` tables."""

import re
from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from dalang.agents.acp import presets
from dalang.agents.registry import BUILT_IN, make_adapter
from dalang.core.errors import InvalidInput
from dalang.core.settings import Section, Settings, fold_keys
from dalang.core.validation import ANY_CASE, TEXT, Input


class RunSettings(Section):
    table: ClassVar[str] = "runs"

    default_agent: str = Field(
        "",
        description="The agent of a task that names none. Empty: the first of claude and codex "
        "that is there.",
    )
    max_automatic: int = Field(
        10,
        ge=0,
        le=1000,
        description="Dalang starts a run by itself only while fewer than this many are at work.",
    )

    def check(self, key: str, settings: Settings) -> None:
        if key == "default_agent" and self.default_agent:
            known_agent(settings, self.default_agent)


def _as_text(value: object) -> object:
    """`PORT = 3000` and `CI = true` are how people write variables."""
    return str(value).lower() if isinstance(value, int | float) else value


def _one_word(text: str) -> str:
    if not re.fullmatch(r"(\w[\w.:/@+\[\]-]*)?", text := text.strip(), re.ASCII):
        raise ValueError("must be one word that starts with a letter or a digit")
    return text


#: Each becomes an argument of a CLI, so neither can pass for an option.
Model = Annotated[str, Field(max_length=200), AfterValidator(_one_word)]
Effort = Annotated[str, Field(max_length=30), ANY_CASE, AfterValidator(_one_word)]


class AgentEntry(Input):
    kind: Annotated[str, ANY_CASE] = ""
    command: list[Annotated[str, TEXT]] = Field(default=[], max_length=200)
    model: Model = ""
    effort: Effort = ""
    env: dict[
        Annotated[str, Field(pattern=r"^[^=\x00]+$")],
        Annotated[str, BeforeValidator(_as_text), TEXT],
    ] = Field(default={}, repr=False)

    @model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, entry: object) -> object:
        return fold_keys(entry, "An agent in config.toml") if isinstance(entry, dict) else entry


class AgentSettings(Section):
    table: ClassVar[str] = "agents"
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, AgentEntry] = Field(init=False)

    def entries(self) -> dict[str, AgentEntry]:
        """Some exist by default, and need no `kind`."""
        built_in = {name: AgentEntry(kind=name) for name in BUILT_IN}
        found = {name: AgentEntry(kind="acp") for name in presets.installed()}
        configured = {
            name: entry.model_copy(update={"kind": entry.kind or _usual_kind(name, entry)})
            for name, entry in self.__pydantic_extra__.items()
        }
        return built_in | found | configured

    @model_validator(mode="after")
    def _have_adapters(self) -> Self:
        try:
            for name, entry in self.entries().items():
                make_adapter(name, entry.kind, entry.command, {})
        except InvalidInput as error:
            raise ValueError(error.message.removesuffix(".")) from None
        return self


def known_agent(settings: Settings, typed: str) -> str:
    """The configured agent's name, of which `typed` may differ in case."""
    names = settings.of(AgentSettings).entries()
    folded = (name for name in names if name.lower() == typed.lower())
    if found := typed if typed in names else next(folded, None):
        return found
    raise InvalidInput(
        f"There is no agent {typed[:100]!r}. Choose one of {', '.join(names)}, or add it to "
        f"{settings.path} under [agents].",
        code="unknown_agent",
    )


def _usual_kind(name: str, entry: AgentEntry) -> str:
    if name in presets.PRESETS and not entry.command:
        return "acp"
    return name if name in BUILT_IN else "command"
