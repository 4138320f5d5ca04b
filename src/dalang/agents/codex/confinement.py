"""Codex inside Dalang's sandbox."""

from collections.abc import Mapping
from pathlib import Path

from dalang.agents.clouds import aws
from dalang.agents.codex.config import AwsAccount, Config, Provider
from dalang.agents.confinement import Needs, hosts_of, sharing
from dalang.system.sandbox import Login

_HOSTS = ("api.openai.com", "chatgpt.com", "auth.openai.com")
_BEDROCK = ("bedrock-mantle.{}.api.aws", "bedrock-runtime.{}.amazonaws.com")
_LOGIN = "auth.json"
_TOKENS = ("id_token", "access_token", "refresh_token", "last_refresh")
_PERSONAL = ("AGENTS.md", "agents", "hooks.json", "prompts", "rules", "skills")


def needs(
    env: Mapping[str, str], config: Config, theirs: Path, folder: Path, *, personal: bool
) -> Needs:
    provider = config.model_providers.get(config.model_provider, Provider())
    renewed_at = hosts_of(env.get("CODEX_REFRESH_TOKEN_URL_OVERRIDE", "")) or ["auth.openai.com"]
    own = sharing(Login(str(theirs / _LOGIN), str(folder / _LOGIN), _TOKENS, renewed_at)) + Needs(
        hosts=hosts_of(config.chatgpt_base_url),
        unreported=("raw.githubusercontent.com",),  # for its tip of the day
        variables=("OPENAI_*", "CODEX_*", *filter(None, [provider.env_key])),
        env={"CODEX_HOME": str(folder)},
        links={folder / name: theirs / name for name in ("config.toml", *_PERSONAL * personal)},
    )
    if provider.aws or config.model_provider.startswith("amazon-bedrock"):
        account = provider.aws or AwsAccount()
        chosen = {"AWS_PROFILE": account.profile, "AWS_REGION": account.region}
        variables = {**env, **{name: value for name, value in chosen.items() if value}}
        return own + aws.needs(variables, _BEDROCK, [provider.base_url])
    url = provider.base_url or config.openai_base_url or env.get("OPENAI_BASE_URL", "")
    return own + Needs(hosts=hosts_of(url) or _HOSTS)
