"""Claude Code's models, which it tells without calling one, and its skills."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import AliasPath, BaseModel, Field, ValidationError

from dalang.agents.base import MCP_SERVER
from dalang.agents.catalog import Catalog, ModelInfo, Skills, cached_plugins, find_skills
from dalang.agents.claude import billing, subagents, user_state
from dalang.agents.probe import ProbedAdapter

MODELS_FLAGS = (
    *("-p", "--input-format=stream-json", "--output-format=stream-json", "--verbose"),
    *("--strict-mcp-config", "--no-session-persistence", '--settings={"disableAllHooks":true}'),
)
_INITIALIZE = {"type": "control_request", "request_id": "1", "request": {"subtype": "initialize"}}
MODELS_REQUEST = f"{json.dumps(_INITIALIZE)}\n".encode()

M = TypeVar("M", bound=BaseModel)


class _Model(BaseModel):
    value: str
    resolved: str = Field("", alias="resolvedModel")
    label: str = Field("", alias="displayName")
    efforts: list[str] = Field([], alias="supportedEffortLevels")


class _Initialized(BaseModel):
    models: list[_Model] = Field(validation_alias=AliasPath("response", "response", "models"))


class _Settings(BaseModel):
    plugins: dict[str, object] = Field({}, alias="enabledPlugins")


class _Install(BaseModel):
    path: Path = Field(alias="installPath")


class _Installed(BaseModel):
    plugins: dict[str, list[_Install]] = {}


@dataclass(frozen=True)
class ClaudeCatalog(Catalog):
    cli: ProbedAdapter

    async def models(self) -> list[ModelInfo]:
        withheld = billing.withheld(self.cli.env, self.cli.own_variables)
        said = await self.cli.ask_cli(*MODELS_FLAGS, env=withheld, stdin=MODELS_REQUEST)
        return read_models(said.stdout)

    def skills(self) -> Skills:
        folder = user_state.own_folder(self.cli.env)
        switches = _read(_Settings, folder / "settings.json").plugins
        installed = _read(_Installed, folder / "plugins" / "installed_plugins.json").plugins
        plugins = [(key, each.path) for key, installs in installed.items() for each in installs]
        plugins += cached_plugins(folder)
        enabled = [
            (key.partition("@")[0], p) for key, p in plugins if switches.get(key) is not False
        ]
        return find_skills([folder / "skills"], enabled)

    def mcp_servers(self, repo: Path | None) -> list[str]:
        return subagents.mcp_servers(self.cli.env, repo)

    def subagents_in(self, checkout: Path) -> set[str]:
        return subagents.defined_in(checkout)

    def mcp_registration(self, command: Sequence[str], env: Mapping[str, str]) -> list[str]:
        variables = (f"--env={name}={value}" for name, value in env.items())
        return [
            *self.cli.command,
            "mcp",
            "add",
            "--scope=user",
            MCP_SERVER,
            *variables,
            "--",
            *command,
        ]

    def mcp_removal(self) -> list[str]:
        return [*self.cli.command, "mcp", "remove", "--scope=user", MCP_SERVER]


def read_models(stdout: bytes) -> list[ModelInfo]:
    for line in stdout.splitlines():
        with suppress(ValidationError):
            return [_info(model) for model in _Initialized.model_validate_json(line).models]
    return []


def _info(model: _Model) -> ModelInfo:
    is_default = model.value == "default"
    label = model.label or model.value
    return ModelInfo(
        model.value, label, model.efforts, [model.resolved], is_default, not is_default
    )


def _read(shape: type[M], file: Path) -> M:
    try:
        return shape.model_validate_json(file.read_bytes())
    except (OSError, ValidationError):
        return shape()
