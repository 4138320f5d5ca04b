"""A fresh home for a pinned agent CLI, as if a person had installed it and logged in.

Folder trust, warnings and hooks are left unset on purpose: they are the product's job, so a test
meets every dialog that the product does not settle.
"""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from dalang.agents.acp.presets import PRESETS

REAL_CLIS = ("claude", "codex")
ACP_SETTINGS = {
    "gemini": ".gemini/settings.json",
    "opencode": ".config/opencode/opencode.json",
    "copilot": ".copilot/settings.json",
}
DUMMY_KEY = "dummy-key-for-the-scripted-model"

_PINS = {"gemini": "acp-clis", "opencode": "occasional/acp-clis", "copilot": "occasional/acp-clis"}
_PRICE = {"input": 3, "output": 15}
_CODEX_CONFIG = """\
model_provider = "scripted"
check_for_update_on_startup = false

[analytics]
enabled = false

[model_providers.scripted]
name = "Scripted model"
base_url = "{url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
"""


@dataclass(frozen=True)
class AgentHome:
    kind: str
    folder: Path
    command: list[str]
    env: dict[str, str]  # everything the CLI needs but PATH


def _pins(kind: str) -> Path:
    return Path(__file__).parents[1] / _PINS.get(kind, "agent-clis")


def pinned_version(kind: str) -> str:
    versions = json.loads((_pins(kind) / "package.json").read_text())["dependencies"]
    [version] = (versions[package] for package in versions if kind in package)
    return str(version)


def make_agent_home(kind: str, folder: Path, model_url: str) -> AgentHome:
    """An ACP agent's `kind` is its preset's name."""
    program = _pins(kind) / "node_modules" / ".bin" / kind
    assert program.exists(), f"The pinned agent is missing: run `npm ci` in {_pins(kind)}."
    if kind in ACP_SETTINGS:
        env, settings = _set_up_acp(kind, model_url)
        (file := folder / ACP_SETTINGS[kind]).parent.mkdir(parents=True)
        file.write_text(json.dumps(settings))
        command = [str(program), *PRESETS[kind].command[1:]]
        return AgentHome(kind, folder, command, env | {"HOME": str(folder), "LANG": "C.UTF-8"})
    scratch = folder / "tmp"  # else sockets and scratch files land in the shared temp folder
    scratch.mkdir(mode=0o700, parents=True)
    env = {
        "HOME": str(folder),
        "TMPDIR": str(scratch),
        "XDG_RUNTIME_DIR": str(scratch),
        "LANG": "C.UTF-8",
        "SHELL": shutil.which("bash"),  # else Claude Code takes zsh where that is installed
        **{"claude": _log_in_claude, "codex": _log_in_codex}[kind](folder, model_url),
    }
    return AgentHome(kind, folder, [str(program)], env)


def give_up_at_once(home: AgentHome) -> None:
    """The CLI makes no retries of its own, which would last for minutes."""
    if home.kind == "claude":
        home.env["CLAUDE_CODE_MAX_RETRIES"] = "0"
        return
    file = home.folder / ".codex" / "config.toml"
    config = tomlkit.parse(file.read_text())
    config["model_providers"]["scripted"].update(request_max_retries=0, stream_max_retries=0)
    file.write_text(tomlkit.dumps(config))


def _log_in_claude(folder: Path, url: str) -> dict[str, str]:
    config = {
        "hasCompletedOnboarding": True,
        # An approved key is remembered by its last 20 characters.
        "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]], "rejected": []},
    }
    (folder / ".claude.json").write_text(json.dumps(config))
    return {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": DUMMY_KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }


def _log_in_codex(folder: Path, url: str) -> dict[str, str]:
    codex_home = folder / ".codex"
    codex_home.mkdir()
    (codex_home / "config.toml").write_text(_CODEX_CONFIG.format(url=url))
    return {"CODEX_HOME": str(codex_home), "SCRIPTED_API_KEY": DUMMY_KEY}


def _set_up_acp(name: str, url: str) -> tuple[dict[str, str], dict[str, object]]:
    """Its variables and its settings, which keep it from every host but its model's."""
    if name == "gemini":
        env = {"GEMINI_API_KEY": "x", "GOOGLE_GEMINI_BASE_URL": url}
        quiet = {"privacy": {"usageStatisticsEnabled": False}}
        return env, quiet | {"model": {"name": "gemini-2.5-pro"}}
    if name == "copilot":
        env = {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_MODEL": "gpt-4.1"}
        return env | {"COPILOT_OFFLINE": "true"}, {}
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "x"},
        "models": {"m": {"limit": {"context": 99_000, "output": 900}, "cost": _PRICE}},
    }
    env = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
    schema = {"$schema": "https://opencode.ai/config.json"}  # or it adds that itself
    return env, schema | {
        "model": "s/m",
        "provider": {"s": provider},
        "permission": {"bash": "allow"},
    }
