"""Our Stop hook's entry in `.claude/settings.json`, among whatever else the user keeps there."""

import json
from typing import Any

from dalang.core.errors import InvalidInput

SETTINGS_PATH = ".claude/settings.json"
SCRIPT_PATH = ".claude/hooks/dalang-wal-flush.sh"
# `|| true`, because a shell that cannot find the script exits 2, which would block the stop.
_HOOK = {
    "type": "command",
    "command": f'/bin/sh "$CLAUDE_PROJECT_DIR/{SCRIPT_PATH}" --hook || true',
}

Settings = dict[str, Any]


def load(content: bytes) -> Settings:
    try:
        settings = json.loads(content) if content.strip() else {}
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{SETTINGS_PATH} is not valid JSON: {error}. Fix it first.") from None
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or not isinstance(hooks.get("Stop", []), list):
        raise InvalidInput(
            f'{SETTINGS_PATH} must have the shape {{"hooks": {{"Stop": [...]}}}}. Fix it first.'
        )
    return dict(settings)


def has_hook(settings: Settings) -> bool:
    stop = settings.get("hooks", {}).get("Stop", [])
    return bool(_others(stop) != stop)


def with_hook(content: bytes, *, flat: bool) -> bytes:
    settings = load(content)
    hooks = settings.setdefault("hooks", {})
    entry = _HOOK if flat else {"hooks": [_HOOK]}
    if entry in hooks.get("Stop", []):
        return content
    hooks["Stop"] = [*_others(hooks.get("Stop", [])), entry]
    return _dump(settings, like=content)


def without_hook(content: bytes) -> bytes:
    """Empty if nothing else was in the file."""
    settings = load(content)
    if not has_hook(settings):
        return content
    hooks = settings["hooks"]
    hooks["Stop"] = _others(hooks["Stop"])
    if not hooks["Stop"]:
        del hooks["Stop"]
    if not hooks:
        del settings["hooks"]
    return _dump(settings, like=content) if settings else b""


def _others(entries: list[Any]) -> list[Any]:
    """The entries without ours, be it flat, alone in a group or in a group of the user's."""
    kept = []
    for entry in entries:
        if not isinstance(entry, dict):
            kept.append(entry)
        elif isinstance(group := entry.get("hooks"), list) and group:
            if rest := _others(group):
                kept.append({**entry, "hooks": rest})
        elif SCRIPT_PATH not in str(entry.get("command")):
            kept.append(entry)
    return kept


def _dump(settings: Settings, *, like: bytes) -> bytes:
    """Keeps the file's indentation and line endings, so that its diff shows only our entry."""
    second_line = b"".join(like.splitlines()[1:2])
    indent = second_line[: len(second_line) - len(second_line.lstrip())].decode() or "  "
    text = json.dumps(settings, indent=indent, ensure_ascii=False) + "\n"
    return text.replace("\n", "\r\n" if b"\r\n" in like else "\n").encode()
