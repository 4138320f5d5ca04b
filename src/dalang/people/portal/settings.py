"""The `[portal]` table."""

from typing import Annotated, ClassVar

from pydantic import Field

from dalang.agents.registry import ADAPTERS
from dalang.core.errors import InvalidInput
from dalang.core.settings import Settings
from dalang.runs.runs.api import AgentSettings, ModelSection, known_agent

MOST_CHATS = 10_000


class PortalSettings(ModelSection):
    table: ClassVar[str] = "portal"
    login_only: ClassVar[bool] = True

    agent: str = Field(
        "claude", description="The agent that answers clients. It must be of the kind `claude`."
    )
    brainstorms: int = Field(
        5,
        ge=0,
        le=MOST_CHATS,
        description="How many brainstorms a project's clients may start in a month, by default.",
    )
    asks: int = Field(30, ge=0, le=MOST_CHATS, description="Likewise for questions.")
    allowed_words: list[Annotated[str, Field(min_length=1, max_length=100)]] = Field(
        [],
        max_length=500,
        description="Words and phrases for which a reply to a client is never refused.",
    )

    def check(self, key: str, settings: Settings) -> None:
        if key == "agent" and self.agent:
            name = known_agent(settings, self.agent)
            if not ADAPTERS[settings.of(AgentSettings).entries()[name].kind].confines_one_shots:
                raise InvalidInput(f"{name} is not Claude Code, and no other can answer clients.")
