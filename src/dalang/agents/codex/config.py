"""The little that we read of Codex's `config.toml`."""

import tomllib
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel

from dalang.agents.confinement import users_home


class AwsAccount(BaseModel):
    profile: str = ""
    region: str = ""


class Provider(BaseModel):
    base_url: str = ""
    env_key: str | None = None
    requires_openai_auth: bool = False
    aws: AwsAccount | None = None


class Config(BaseModel):
    model_provider: str = "openai"
    openai_base_url: str = ""
    chatgpt_base_url: str = ""
    model_providers: dict[str, Provider] = {}
    sandbox_mode: object = None
    approval_policy: object = None
    default_permissions: object = None


def home_of(env: Mapping[str, str]) -> Path:
    return Path(env.get("CODEX_HOME") or users_home(env) / ".codex")


def read_config(env: Mapping[str, str]) -> Config:
    """Raises a `ValueError` for a file that Codex could not read either."""
    file = home_of(env) / "config.toml"
    return Config.model_validate(tomllib.loads(file.read_text()) if file.exists() else {})
