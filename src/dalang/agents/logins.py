"""The variables by which agent CLIs find their accounts. Needs only the standard library."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path

from dalang.system.plain_files import read_plain
from dalang.system.variables import matching

_USUAL = ("ANTHROPIC_*", "CLAUDE_*", "OPENAI_*", "CODEX_*", "OPENROUTER_API_KEY")
VERTEX_VARIABLES = ("GOOGLE_*", "GCLOUD_*", "CLOUD_ML_REGION", "VERTEX_*", "CLOUDSDK_CONFIG")
# A cloud's keys are a login only where a CLI is told to use that cloud.
_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": ("AWS_*",),
    "CLAUDE_CODE_USE_MANTLE": ("AWS_*",),
    "CLAUDE_CODE_USE_VERTEX": VERTEX_VARIABLES,
    "CLAUDE_CODE_USE_FOUNDRY": ("AZURE_*",),
}


def logins_among(variables: Mapping[str, str]) -> dict[str, str]:
    from dalang.agents.acp.presets import OWN_VARIABLES  # few client commands get this far

    switches = {**variables, **_claude_settings(variables)}
    clouds = [name for switch, names in _CLOUDS.items() if switches.get(switch) for name in names]
    return matching(variables, [*_USUAL, *OWN_VARIABLES, *clouds, *_codex_keys(variables)])


def _claude_settings(variables: Mapping[str, str]) -> dict[str, object]:
    home = variables.get("HOME") or Path.home()
    file = Path(variables.get("CLAUDE_CONFIG_DIR") or Path(home, ".claude"), "settings.json")
    try:
        return dict(json.loads(read_plain(file, follow=True))["env"])
    except (ValueError, KeyError, TypeError):
        return {}


def _codex_keys(variables: Mapping[str, str]) -> list[str]:
    """Each model provider in Codex's config names the variable that holds its key."""
    home = variables.get("CODEX_HOME") or Path(variables.get("HOME") or Path.home(), ".codex")
    try:
        config = tomllib.loads(read_plain(Path(home, "config.toml"), follow=True).decode())
        providers = config.get("model_providers", {}).values()
        keys = [str(provider["env_key"]) for provider in providers if "env_key" in provider]
        on_aws = config.get("model_provider", "").startswith("amazon-bedrock")
        return [*keys, "AWS_*"] if on_aws else keys
    except (ValueError, AttributeError, TypeError):
        return []  # Codex will say what is wrong with it
