"""Subagents in Claude Code's terms."""

import json
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from dalang.agents.base import LaunchRequest
from dalang.agents.claude.user_state import state_file
from dalang.agents.hooks import Json
from dalang.agents.subagents import DELEGATE, ISOLATED_FOLDER, SubagentSpec
from dalang.agents.terminal.hooks import command_hook
from dalang.core.home import write_private
from dalang.system.plain_files import read_plain

#: In the folder of a run.
FOLDER = "claude-subagents"
_DEFINITIONS = ".claude/agents"
_NAME = re.compile(rb"^name:\W*([\w-]+)", re.MULTILINE)
_CHECKOUT_SECONDS = 900
# `$1` is the folder for them, and `$2` the parent's worktree.
_ADD_WORKTREE = (
    'mkdir -p "$1" && new=$(mktemp -d "$1/XXXXXX") && '
    'git -C "$2" -c core.hooksPath=/dev/null worktree add --quiet --detach "$new" && echo "$new"'
)


class _Servers(BaseModel):
    servers: Json = Field({}, alias="mcpServers")


class _Config(_Servers):
    projects: dict[str, _Servers] = {}


def run_flags(request: LaunchRequest) -> list[str]:
    """As files in an added folder, since every user of the machine can read an argument."""
    added = request.folder / FOLDER
    shutil.rmtree(added, ignore_errors=True)
    if not request.subagents:
        return []
    (added / _DEFINITIONS).mkdir(parents=True)
    for spec in request.subagents:
        fields = {"name": spec.name, **_definition(spec)}
        prompt = fields.pop("prompt")
        head = (f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items())
        text = "\n".join(["---", *head, "---", prompt])
        write_private(added / _DEFINITIONS / f"{spec.name}.md", text)
    return [f"--add-dir={added}"]


def defined_in(checkout: Path) -> set[str]:
    theirs = b"\n".join(map(read_plain, (checkout / _DEFINITIONS).rglob("*.md")))
    return {name.decode() for name in _NAME.findall(theirs)}


def one_shot_flag(folder: Path, spec: SubagentSpec) -> str:
    """Only with `-p` does this flag take a file."""
    text = json.dumps({spec.name: _definition(spec)}, ensure_ascii=False)
    write_private(file := folder / "claude-subagents.json", text)
    return f"--agents={file}"


def _definition(spec: SubagentSpec) -> Json:
    fields = {
        "description": spec.description,
        "prompt": spec.prompt,
        "tools": [*spec.tools, *([DELEGATE] if spec.mentions else [])],
        "model": spec.model or "inherit",
        "effort": spec.effort,
        "maxTurns": spec.max_turns,
        "isolation": "worktree" if spec.isolated else None,
    }
    return {key: value for key, value in fields.items() if value is not None}


def isolation_hooks(request: LaunchRequest) -> Json:
    """Left to itself, it would put the worktree in the user's own checkout."""
    places = str(request.folder / ISOLATED_FOLDER), str(request.cwd)
    add = command_hook(["sh", "-c", _ADD_WORKTREE, "sh", *places], _CHECKOUT_SECONDS)
    return {"WorktreeCreate": [add]}


def mcp_servers(env: Mapping[str, str], repo: Path | None) -> list[str]:
    names: list[str] = []
    for file in (state_file(env), *([repo / ".mcp.json"] if repo else [])):
        with suppress(OSError, ValidationError):
            config = _Config.model_validate_json(file.read_bytes())
            own = config.projects.get(str(repo))
            names += [*config.servers, *(own.servers if own else ())]
    return names
