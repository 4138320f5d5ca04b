"""Claude Code inside Dalang's sandbox."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dalang.agents.claude.user_state import own_folder, state_file
from dalang.agents.clouds import aws, google
from dalang.agents.confinement import (
    Confinement,
    Needs,
    hosts_of,
    json_object,
    named_files,
    sharing,
    users_home,
)
from dalang.system.sandbox import Login
from dalang.system.variables import matching

_HOSTS = ("api.anthropic.com", "claude.ai", "platform.claude.com", "console.anthropic.com")
_VARIABLES = ("ANTHROPIC_*", "CLAUDE_*", "NODE_EXTRA_CA_CERTS")
# Else each run would begin with refused hosts that nobody asked for.
_SWITCHES = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
)
_LOGIN = ".credentials.json"
_TOKENS = ("accessToken", "refreshToken", "expiresAt", "refreshTokenExpiresAt")
_PERSONAL = ("CLAUDE.md", "agents", "commands", "hooks", "output-styles", "plugins", "skills")
_FOR_COMMANDS = ("shell-snapshots", "plans", "rules", "local")
# The rest of that file is the user's projects, and what they typed there.
_STATE = (
    *("hasCompletedOnboarding", "lastOnboardingVersion", "customApiKeyResponses", "theme"),
    *("oauthAccount", "primaryApiKey", "userID"),
)
_LARGEST_STATE = 256 * 1024 * 1024
_PRIVATE = (".credentials.json", "backups", "history.jsonl", "projects", "settings.json")


@dataclass(frozen=True)
class ClaudeConfinement(Confinement):
    env: Mapping[str, str]

    def needs(self, folder: Path, *, personal: bool) -> Needs:
        env = self.env
        theirs, state = own_folder(env), json_object(state_file(env), _LARGEST_STATE)
        kept = {key: state[key] for key in (*_STATE, *(["mcpServers"] * personal)) if key in state}
        found = json_object(theirs / "settings.json").get("env")
        configured = {k: str(v) for k, v in found.items()} if isinstance(found, dict) else {}
        variables = {**env, **configured}
        login = Login(
            str(theirs / _LOGIN),
            str(folder / _LOGIN),
            _TOKENS,
            hosts=["platform.claude.com"],
            lock=str(theirs / ".oauth_refresh.lock"),
        )
        own = Needs(
            variables=_VARIABLES,
            env={"CLAUDE_CONFIG_DIR": str(folder), **dict.fromkeys(_SWITCHES, "1")},
            links={folder / n: theirs / n for n in ("settings.json", *(_PERSONAL * personal))},
            readable=named_files(variables, "NODE_EXTRA_CA_CERTS"),
            files={folder / ".claude.json": json.dumps(kept)},
        )
        if (cloud := _cloud(variables)) is None:
            hosts = hosts_of(variables.get("ANTHROPIC_BASE_URL", "")) or _HOSTS
            return own + Needs(hosts=hosts) + sharing(login)
        from_settings = Needs(
            # A portal's chat ignores the settings, and with them the choice of a cloud.
            env=matching(configured, ["ANTHROPIC_*", "CLAUDE_CODE_USE_*", *cloud.variables]),
            # Everywhere else they win over the variables that name our copies.
            readable=named_files(configured, "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"),
            logins=[login],  # for its MCP servers
        )
        return from_settings + cloud + own

    def private_files(self) -> list[Path]:
        own = own_folder(self.env)
        return [state_file(self.env), *(own / name for name in _PRIVATE)]

    def for_commands(self) -> list[Path]:
        own, versions = own_folder(self.env), users_home(self.env) / ".local/share/claude"
        return [versions, *(own / name for name in (*_PERSONAL, *_FOR_COMMANDS))]

    def records_of(self, cwd: Path, repo: Path) -> list[Path]:
        """Its long outputs and its memory. It shortens a long name in a way of its own."""
        every = own_folder(self.env) / "projects"
        names = [re.sub(r"[^a-zA-Z0-9]", "-", str(folder.resolve())) for folder in (cwd, repo)]
        return [every / name if len(name) <= 200 else every for name in names]

    def login_variables(self) -> Sequence[str]:
        return ("ANTHROPIC_*", "CLAUDE_*", "DALANG_ANTHROPIC_*")


def _cloud(env: Mapping[str, str]) -> Needs | None:
    def uses(cloud: str) -> bool:
        return env.get(f"CLAUDE_CODE_USE_{cloud}", "").lower() in ("1", "true", "yes", "on")

    if uses("BEDROCK") or uses("MANTLE"):
        services = ["bedrock-runtime.{}.amazonaws.com", "bedrock.{}.amazonaws.com"]
        services += ["bedrock-mantle.{}.api.aws"] * uses("MANTLE")
        urls = matching(env, ["ANTHROPIC_BEDROCK*_BASE_URL"]).values()
        return aws.needs(env, services, list(urls))
    if uses("VERTEX"):
        return google.needs(env, env.get("ANTHROPIC_VERTEX_BASE_URL", ""))
    if uses("FOUNDRY"):
        usual = f"https://{env.get('ANTHROPIC_FOUNDRY_RESOURCE')}.services.ai.azure.com"
        hosts = hosts_of(env.get("ANTHROPIC_FOUNDRY_BASE_URL") or usual)
        hosts += ["login.microsoftonline.com"] * ("AZURE_CLIENT_ID" in env)
        return Needs(hosts=hosts, variables=["AZURE_*"])
    return None
