"""Claude Code inside Dalang's sandbox."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dalang.agents.claude.user_state import own_folder, state_file
from dalang.agents.confinement import Needs, hosts_of
from dalang.system.plain_files import read_plain

_HOSTS = ("api.anthropic.com", "claude.ai", "platform.claude.com", "console.anthropic.com")
# Else each run would begin with refused hosts that nobody asked for.
_SWITCHES = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
)
_LOGIN = (".credentials.json", "settings.json")
_PERSONAL = ("CLAUDE.md", "agents", "commands", "hooks", "output-styles", "plugins", "skills")
# The rest of that file is the user's projects, and what they typed there.
_STATE = (
    *("hasCompletedOnboarding", "lastOnboardingVersion", "customApiKeyResponses", "theme"),
    *("oauthAccount", "primaryApiKey", "userID"),
)
_LARGEST_STATE = 256 * 1024 * 1024


def needs(env: Mapping[str, str], folder: Path, *, personal: bool) -> Needs:
    theirs, state = own_folder(env), _object(state_file(env))
    kept = {key: state[key] for key in (*_STATE, *(["mcpServers"] * personal)) if key in state}
    configured = _object(theirs / "settings.json").get("env")
    variables = {**env, **(configured if isinstance(configured, dict) else {})}
    return Needs(
        hosts=hosts_of(str(variables.get("ANTHROPIC_BASE_URL", ""))) or _HOSTS,
        variables=("ANTHROPIC_*", "CLAUDE_*"),
        env={"CLAUDE_CONFIG_DIR": str(folder), **dict.fromkeys(_SWITCHES, "1")},
        links={folder / name: theirs / name for name in (*_LOGIN, *(_PERSONAL * personal))},
        files={folder / ".claude.json": json.dumps(kept)},
    )


def _object(file: Path) -> dict[str, Any]:
    try:
        found = json.loads(read_plain(file, _LARGEST_STATE, follow=True))
    except ValueError:
        return {}
    return found if isinstance(found, dict) else {}
