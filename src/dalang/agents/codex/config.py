"""The little that we read of Codex's `config.toml`."""

from pydantic import BaseModel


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
