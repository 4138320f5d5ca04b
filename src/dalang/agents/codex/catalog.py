"""Codex's models, from `codex debug models`, and its skills."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from dalang.agents.base import MCP_SERVER
from dalang.agents.catalog import Catalog, ModelInfo, Skills, cached_plugins, find_skills
from dalang.agents.codex import subagents
from dalang.agents.codex.config import home_of
from dalang.agents.confinement import users_home
from dalang.agents.probe import ProbedAdapter


class _Upgrade(BaseModel):
    model: str


class _Level(BaseModel):
    effort: str


class _Model(BaseModel):
    slug: str
    display_name: str = ""
    visibility: str = "list"
    priority: int = 0
    supported_reasoning_levels: list[_Level] = []
    upgrade: _Upgrade | None = None


class _Catalog(BaseModel):
    models: list[_Model]


class _Plugin(BaseModel):
    enabled: bool = True


class _Config(BaseModel):
    model: str | None = None
    plugins: dict[str, _Plugin] = {}


@dataclass(frozen=True)
class CodexCatalog(Catalog):
    cli: ProbedAdapter

    async def models(self) -> list[ModelInfo]:
        said = await self.cli.ask_cli("debug", "models")
        return read_models(said.stdout, home_of(self.cli.env))

    def skills(self) -> Skills:
        home, user = home_of(self.cli.env), users_home(self.cli.env)
        off = {key for key, plugin in _config(home).plugins.items() if not plugin.enabled}
        enabled = [
            (key.partition("@")[0], root) for key, root in cached_plugins(home) if key not in off
        ]
        return find_skills([home / "skills", user / ".agents" / "skills"], enabled)

    def mcp_servers(self, repo: Path | None) -> list[str]:
        return subagents.mcp_servers(home_of(self.cli.env), repo)

    def mcp_registration(self, command: Sequence[str], env: Mapping[str, str]) -> list[str]:
        variables = (f"--env={name}={value}" for name, value in env.items())
        return [*self.cli.command, "mcp", "add", MCP_SERVER, *variables, "--", *command]

    def mcp_removal(self) -> list[str]:
        return [*self.cli.command, "mcp", "remove", MCP_SERVER]


def read_upgrades(stdout: bytes) -> dict[str, str]:
    return {model.slug: model.upgrade.model for model in _models(stdout) if model.upgrade}


def read_models(stdout: bytes, home: Path) -> list[ModelInfo]:
    models = sorted(_models(stdout), key=lambda model: model.priority)
    default = _config(home).model or next((m.slug for m in models if m.visibility == "list"), None)
    return [
        ModelInfo(
            model.slug,
            model.display_name or model.slug,
            [level.effort for level in model.supported_reasoning_levels],
            is_default=model.slug == default,
            listed=model.visibility == "list",
        )
        for model in models
    ]


def _models(stdout: bytes) -> list[_Model]:
    try:
        return _Catalog.model_validate_json(stdout).models
    except ValidationError:
        return []


def _config(home: Path) -> _Config:
    try:
        return _Config.model_validate(tomllib.loads((home / "config.toml").read_text()))
    except (OSError, ValueError):
        return _Config()
