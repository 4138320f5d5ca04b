"""The ACP agents that Dalang knows by their programs' names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Preset:
    title: str
    command: Sequence[str]
    install: str = ""
    login: str = ""
    #: Those of its model's service, which it reaches unasked.
    hosts: Sequence[str] = ()
    #: Below the home folder: where it keeps its settings, login and conversations.
    folders: Sequence[str] = ()
    #: What makes it ask before it acts, unless the user has set these.
    env: Mapping[str, str] = field(default_factory=dict)


PRESETS = {
    "opencode": Preset(
        "OpenCode",
        ("opencode", "acp"),
        "npm install -g opencode-ai",
        "opencode auth login",
        hosts=("opencode.ai", "models.dev"),
        folders=(".config/opencode", ".local/share/opencode", ".local/state/opencode"),
        env={"OPENCODE_PERMISSION": '{"bash": "ask", "edit": "ask", "webfetch": "ask"}'},
    ),
}


def preset_of(command: Sequence[str]) -> Preset | None:
    program = Path(command[0]).name if command else ""
    return next((preset for preset in PRESETS.values() if preset.command[0] == program), None)
