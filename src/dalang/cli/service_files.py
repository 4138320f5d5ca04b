"""What a service manager needs to start the server at login and restart it after a crash."""

import os
import plistlib
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from dalang.core.home import Home

# --background: the same start as `dalang open`, which keeps the sign-in link out of the log.
_SERVE = (sys.executable, "-P", "-m", "dalang", "serve", "--background")


@dataclass(frozen=True)
class Service:
    path: Path
    content: bytes
    enable: list[list[str]]
    disable: list[list[str]]


def systemd(home: Home) -> Service:
    name = f"dalang{_suffix(home)}.service"
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    variables = (_unit_word(f"{key}={value}") for key, value in _environment(home).items())
    unit = f"""\
[Unit]
Description=Dalang, a control room for AI agents

[Service]
ExecStart={" ".join(map(_unit_word, _SERVE))}
Environment={" ".join(variables)}
Restart=on-failure
RestartSec=2
# Only the server: tmux and the runs in it outlive a stop or a restart.
KillMode=process

[Install]
WantedBy=default.target
"""
    control = ["systemctl", "--user"]
    return Service(
        config / "systemd/user" / name,
        os.fsencode(unit),
        enable=[[*control, "daemon-reload"], [*control, "enable", "--now", name]],
        disable=[[*control, "disable", "--now", name]],
    )


def launchd(home: Home) -> Service:
    label = f"dev.dalang.server{_suffix(home)}"
    path = Path.home() / "Library/LaunchAgents" / f"{label}.plist"
    job = {
        "Label": label,
        "ProgramArguments": _SERVE,
        "EnvironmentVariables": _environment(home),
        "ProcessType": "Interactive",  # or macOS throttles it, and every agent that it starts
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},  # so that `dalang stop` stays stopped
        "AbandonProcessGroup": True,  # tmux and the runs in it outlive the server
        "StandardErrorPath": str(home.logs / "start.log"),
    }
    domain = f"gui/{os.getuid()}"
    return Service(
        path,
        plistlib.dumps(job),
        enable=[["launchctl", "bootstrap", domain, str(path)]],
        disable=[["launchctl", "bootout", f"{domain}/{label}"]],
    )


def as_shell(commands: list[list[str]]) -> str:
    return " && ".join(map(shlex.join, commands))


def _suffix(home: Home) -> str:
    return "" if home.root == (Path.home() / ".dalang").resolve() else f"-{home.fingerprint}"


def _environment(home: Home) -> dict[str, str]:
    """Enough to find the agents and their logins. Never a key: the file is not secret."""
    names = ("PATH", "LANG", "SHELL", "CLAUDE_CONFIG_DIR", "CODEX_HOME")
    kept = {name: os.environ[name] for name in names if name in os.environ}
    return kept | {"DALANG_HOME": str(home.root)}


def _unit_word(text: str) -> str:
    for special, escaped in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("%", "%%")):
        text = text.replace(special, escaped)
    return f'"{text}"'
