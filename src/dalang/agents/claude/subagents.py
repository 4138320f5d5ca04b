"""Subagents in Claude Code's terms."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from dalang.agents.base import LONGEST_ARGUMENT, Json, LaunchRequest
from dalang.agents.claude.user_state import state_file
from dalang.agents.hooks import command_hook
from dalang.agents.subagents import DELEGATE, ISOLATED_FOLDER, SubagentSpec
from dalang.core.errors import TooLarge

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


def flag(specs: Sequence[SubagentSpec]) -> str:
    """The interactive program takes them only as an argument."""
    text = json.dumps({spec.name: _definition(spec) for spec in specs}, ensure_ascii=False)
    if len(text.encode()) > LONGEST_ARGUMENT:
        raise TooLarge(
            f"The subagents come to over {LONGEST_ARGUMENT // 1000} kB, which is more than Claude "
            "Code can be given. Disable or shorten some."
        )
    return f"--agents={text}"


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
    if not any(spec.isolated for spec in request.subagents):
        return {}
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
