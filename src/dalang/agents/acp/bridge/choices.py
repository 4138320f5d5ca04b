"""A conversation's models, efforts and modes, which older agents give as `models` and `modes`."""

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from dalang.agents.catalog import ModelInfo
from dalang.agents.hooks import Json

#: What agents call the mode in which they ask before each act.
_ASKING_MODES = ("default", "approve", "manual", "normal")


class _Value(BaseModel):
    value: str = Field("", validation_alias=AliasChoices("value", "modelId", "id"))
    name: str = ""
    options: list["_Value"] = []  # of a group


class _Option(BaseModel):
    id: str
    category: str | None = None
    current: object = Field(None, alias="currentValue")
    options: list[_Value] = []

    @property
    def values(self) -> list[_Value]:
        return [value for each in self.options for value in each.options or [each]]


class Choices(BaseModel):
    session_id: str = Field("", alias="sessionId")
    options: list[_Option] | None = Field(None, alias="configOptions")
    older: list[_Value] = Field([], validation_alias=AliasPath("models", "availableModels"))
    older_current: str = Field("", validation_alias=AliasPath("models", "currentModelId"))
    modes: list[_Value] = Field([], validation_alias=AliasPath("modes", "availableModes"))
    mode: str = Field("", validation_alias=AliasPath("modes", "currentModeId"))

    def _of(self, category: str) -> _Option | None:
        return next((each for each in self.options or () if each.category == category), None)

    @property
    def model(self) -> str:
        return str(option.current) if (option := self._of("model")) else self.older_current

    def models(self) -> list[ModelInfo]:
        models, levels = self._of("model"), self._of("thought_level")
        efforts = [level.value for level in levels.values] if levels else []
        return [
            ModelInfo(each.value, each.name, efforts, is_default=each.value == self.model)
            for each in (models.values if models else self.older)
        ]

    def request(self, category: str, value: str | None) -> tuple[str, Json] | None:
        """The one that chooses this, if any is needed."""
        if not value:
            return None
        if option := self._of(category):
            params = {"configId": option.id, "value": value}
            return None if value == option.current else ("session/set_config_option", params)
        if category == "mode":
            return None if value == self.mode else ("session/set_mode", {"modeId": value})
        return ("session/set_model", {"modelId": value}) if category == "model" else None

    @property
    def asking_mode(self) -> str | None:
        modes = option.values if (option := self._of("mode")) else self.modes
        return next((mode.value for mode in modes if mode.value in _ASKING_MODES), None)
