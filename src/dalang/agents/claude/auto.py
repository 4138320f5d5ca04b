"""Claude Code in `auto` mode: the settings that confine it, and the mode that its user chose."""

import json
import re
import secrets
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from dalang.agents.base import LaunchRequest, OwnMode, PermissionMode
from dalang.agents.claude.user_state import own_folder
from dalang.agents.hooks import Json
from dalang.agents.reach import GATE_FOLDER, Reach, install
from dalang.agents.terminal.hooks import command_hook
from dalang.core.home import write_private
from dalang.system.plain_files import read_plain
from dalang.system.sandbox_view import Access

_MARK = "# outside the sandbox"
_MARKED = re.compile(rf"\A({_MARK} [0-9a-f]+\n)+")
_PREFIX = "CLAUDE_CODE_SHELL_PREFIX"
_JUDGED = "Bash|Monitor|Read|Grep|Glob|Write|Edit|MultiEdit|NotebookEdit|WebFetch|WebSearch"
_STRICTER_OR_ALIKE = ("default", "manual", "plan", "dontAsk", "auto")


class _Permissions(BaseModel):
    mode: str | None = Field(None, alias="defaultMode")
    ask: list[str] = []


class _Settings(BaseModel):
    permissions: _Permissions = _Permissions.model_validate({})
    hooks: Json = {}
    env: Json = {}


def own_mode(command: Sequence[str], env: Mapping[str, str], repo: Path) -> OwnMode | None:
    flagged = re.search(r"\0--permission-mode[=\0](\w+)", "\0".join(command))
    chosen = [each.permissions.mode for each in _their_settings(env, repo)]
    chosen += [flagged and flagged[1]]
    chosen += ["bypassPermissions"] * ("--dangerously-skip-permissions" in command)
    match next(filter(None, reversed(chosen)), None):
        case "acceptEdits":
            return OwnMode("acceptEdits", (PermissionMode.AUTO, PermissionMode.EDITS))
        case "bypassPermissions":
            return OwnMode("bypassPermissions", (PermissionMode.BYPASS,))
        case str(name) if name in _STRICTER_OR_ALIKE:
            asks = (PermissionMode.ASK,) * (name in ("default", "manual"))
            return OwnMode(name, asks, kept_with=PermissionMode.AUTO)
    return None


def unmarked(command: str) -> str:
    """As the model wrote it."""
    return _MARKED.sub("", command)


def confine(settings: Json, env: Mapping[str, str], request: LaunchRequest, reach: Reach) -> None:
    """Adds to the run's settings."""
    folder, theirs = request.folder / GATE_FOLDER, _their_settings(env, request.repo, request.cwd)
    mark = f"{_MARK} {secrets.token_hex(8)}" if reach.enter else ""
    script = install(__package__, "gate.py", folder / "gate.py")
    plan = {
        "access": {str(path): access for path, access in reach.view.access.items()},
        "unlisted": [str(path) for path in reach.view.unlisted],
        "private": {str(path): str(own) for path, own in reach.view.private.items()},
        "replaced": {str(path): str(other) for path, other in reach.view.replaced.items()},
        "checkout": reach.checkout and str(reach.checkout),
        "cwd": str(request.cwd),
        "hosts": reach.hosts,
        "mark": mark,
        "can_leave": bool(reach.enter or reach.is_left_to_cli),
        "is_confined": request.sandboxed or reach.is_left_to_cli,
        "modes": ["acceptEdits", *["plan"] * (not request.keeps_own_mode)],
        "asking_rules": [rule for each in theirs for rule in each.permissions.ask],
        "has_hooks": any("PreToolUse" in each.hooks for each in theirs),
    }
    write_private(folder / "plan.json", json.dumps(plan))
    gate, hooks = [*request.python, str(script), str(folder / "plan.json")], settings["hooks"]
    hooks["PreToolUse"].append({"matcher": _JUDGED, **command_hook(gate)})
    held = hooks["PermissionRequest"][0]["hooks"][0]
    held["command"] = f"{shlex.join(gate)} {held['command']}"
    # A command can write these files, and a hook in them would run outside.
    refusal = command_hook(["sh", "-c", "echo It holds from the next start. >&2; exit 2"])
    hooks["ConfigChange"] = [{"matcher": "project_settings|local_settings", **refusal}]
    if reach.enter:
        earlier = [env.get(_PREFIX), *(each.env.get(_PREFIX) for each in theirs)]
        own = str(next(filter(None, reversed(earlier)), ""))
        settings.setdefault("env", {})[_PREFIX] = str(_prefix(settings, request, reach, mark, own))
        settings["sandbox"] = {"enabled": False}  # it cannot start inside Dalang's
    elif reach.is_left_to_cli:
        settings["sandbox"] = _own_sandbox(request, reach)


def _prefix(settings: Json, request: LaunchRequest, reach: Reach, mark: str, theirs: str) -> Path:
    groups = (group for groups in settings["hooks"].values() for group in groups)
    ours = {hook["command"] for group in groups for hook in group["hooks"]}
    ours.add(shlex.join(request.mcp_command))
    if "\n" not in (status := settings["statusLine"]["command"]):  # with none of the user's
        ours.add(status)
    heading = (
        f"mark={shlex.quote(mark)} theirs={shlex.quote(theirs)}\n"
        f'enter() {{ exec {shlex.join(reach.enter)} "$@"; }}\n'
        f'hide() {{ exec {shlex.join(reach.hide)} "$@"; }}\n'
        f"is_ours() {{ case $1 in {'|'.join(map(shlex.quote, ours))}) ;; *) false ;; esac; }}\n"
    )
    return install(__package__, "prefix.sh", request.folder / GATE_FOLDER / "prefix", heading)


def _own_sandbox(request: LaunchRequest, reach: Reach) -> Json:
    view, hidden = reach.view, reach.existing(Access.NONE)
    read, written = reach.existing(Access.READ), reach.existing(Access.WRITE)
    return {
        "enabled": True,
        "failIfUnavailable": True,
        "autoAllowBashIfSandboxed": True,
        "filesystem": {
            "allowWrite": written,
            # Here a denial wins over any allowance below it.
            "denyWrite": [p for p in read if not any(Path(p) in Path(w).parents for w in written)],
            "denyRead": hidden,
            "allowRead": [p for p in (*read, *written) if view.at(Path(p).parent) is Access.NONE],
        },
        "credentials": {"envVars": [{"name": name, "mode": "deny"} for name in reach.withheld]},
        "network": {
            "allowedDomains": reach.hosts,
            "strictAllowlist": True,  # its own question about a host would reach no hook
            "allowLocalBinding": True,
            "allowUnixSockets": [str(request.api_socket.resolve())],
        },
    }


def _their_settings(env: Mapping[str, str], *checkouts: Path) -> list[_Settings]:
    """The weakest first."""
    names = ("settings.json", "settings.local.json")
    files = [own_folder(env) / names[0], *(c / ".claude" / n for c in checkouts for n in names)]
    found = []
    for file in files:
        with suppress(ValidationError):
            found.append(_Settings.model_validate_json(read_plain(file, follow=True)))
    return found
