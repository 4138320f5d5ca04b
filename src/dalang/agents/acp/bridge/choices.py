"""A conversation's models and efforts, which older agents give as `models`."""

from collections.abc import Iterator

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from dalang.agents.catalog import ModelInfo
from dalang.agents.hooks import Json


class _Value(BaseModel):
    value: str = Field("", validation_alias=AliasChoices("value", "modelId"))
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

    def requests(self, model: str | None, effort: str | None) -> Iterator[tuple[str, Json]]:
        """Those that choose these."""
        if model and not self._of("model"):
            yield "session/set_model", {"modelId": model}
        for category, value in (("model", model), ("thought_level", effort)):
            if value and (option := self._of(category)) and value != option.current:
                yield "session/set_config_option", {"configId": option.id, "value": value}
