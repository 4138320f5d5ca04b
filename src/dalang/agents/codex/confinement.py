"""Codex inside Dalang's sandbox."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dalang.agents.clouds import aws
from dalang.agents.codex.config import AwsAccount, Config, Provider, home_of, read_config
from dalang.agents.confinement import Confinement, Needs, hosts_of, sharing, users_home
from dalang.system.sandbox import Login

_HOSTS = ("api.openai.com", "chatgpt.com", "auth.openai.com")
_BEDROCK = ("bedrock-mantle.{}.api.aws", "bedrock-runtime.{}.amazonaws.com")
_LOGIN = "auth.json"
_TOKENS = ("id_token", "access_token", "refresh_token", "last_refresh")
_PERSONAL = ("AGENTS.md", "agents", "hooks.json", "prompts", "rules", "skills")
_FOR_COMMANDS = ("tmp/arg0", "packages", "plugins", "memories")
_PRIVATE = (
    *("auth.json", ".credentials.json", "config.toml", "history.jsonl", "sessions"),
    "shell_snapshots",  # the variables of every project that it has worked in
)


@dataclass(frozen=True)
class CodexConfinement(Confinement):
    env: Mapping[str, str]

    def needs(self, folder: Path, *, personal: bool) -> Needs:
        env, config, theirs = self.env, self._config(), home_of(self.env)
        provider = config.model_providers.get(config.model_provider, Provider())
        renewed_at = hosts_of(env.get("CODEX_REFRESH_TOKEN_URL_OVERRIDE", "")) or [
            "auth.openai.com"
        ]
        own = sharing(
            Login(str(theirs / _LOGIN), str(folder / _LOGIN), _TOKENS, renewed_at)
        ) + Needs(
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

    def private_files(self) -> list[Path]:
        return [home_of(self.env) / name for name in _PRIVATE]

    def for_commands(self) -> list[Path]:
        own = (home_of(self.env) / name for name in (*_PERSONAL, *_FOR_COMMANDS))
        return [*own, users_home(self.env) / ".agents"]

    def login_variables(self) -> Sequence[str]:
        named = [provider.env_key for provider in self._config().model_providers.values()]
        # A project's tests may need the OPENAI_API_KEY that it shares.
        return ["CODEX_*", *(name for name in named if name and name != "OPENAI_API_KEY")]

    def _config(self) -> Config:
        try:
            return read_config(self.env)
        except ValueError:
            return Config()  # Codex will say what is wrong with it
