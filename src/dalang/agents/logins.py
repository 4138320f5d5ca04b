"""The variables by which agent CLIs find their accounts. Needs only the standard library."""

import tomllib
from collections.abc import Mapping
from pathlib import Path

from dalang.system.plain_files import read_plain
from dalang.system.variables import matching

_USUAL = ("ANTHROPIC_*", "CLAUDE_*", "OPENAI_*", "CODEX_*", "GEMINI_API_KEY", "OPENROUTER_API_KEY")
# A cloud's keys are a login only where Claude Code is told to use that cloud.
_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": ("AWS_*",),
    "CLAUDE_CODE_USE_VERTEX": ("GOOGLE_*", "GCLOUD_*", "CLOUD_ML_REGION", "VERTEX_*"),
    "CLAUDE_CODE_USE_FOUNDRY": ("AZURE_*",),
}


def logins_among(variables: Mapping[str, str]) -> dict[str, str]:
    clouds = [name for switch, names in _CLOUDS.items() if variables.get(switch) for name in names]
    return matching(variables, [*_USUAL, *clouds, *_codex_keys(variables)])


def _codex_keys(variables: Mapping[str, str]) -> list[str]:
    """Each model provider in Codex's config names the variable that holds its key."""
    home = variables.get("CODEX_HOME") or Path(variables.get("HOME") or Path.home(), ".codex")
    try:
        config = tomllib.loads(read_plain(Path(home, "config.toml"), follow=True).decode())
        providers = config.get("model_providers", {}).values()
        return [str(provider["env_key"]) for provider in providers if "env_key" in provider]
    except (ValueError, AttributeError, TypeError):
        return []  # Codex will say what is wrong with it
