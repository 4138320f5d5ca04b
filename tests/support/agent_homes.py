"""A fresh home for a pinned agent CLI, as if a person had installed it and logged in.

Folder trust, warnings and hooks are left unset on purpose: they are the product's job, so a test
meets every dialog that the product does not settle.
"""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import tomlkit

REAL_CLIS = ("claude", "codex")
DUMMY_KEY = "dummy-key-for-the-scripted-model"

_PINNED = Path(__file__).parents[1] / "agent-clis" / "node_modules" / ".bin"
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


def make_agent_home(kind: str, folder: Path, model_url: str) -> AgentHome:
    program = _PINNED / kind
    assert program.exists(), "The pinned agent CLIs are missing: run `npm ci` in tests/agent-clis."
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
