"""`codex exec`: its flags, and what it prints."""

import json
from collections.abc import Sequence
from contextlib import suppress

from pydantic import BaseModel, ValidationError

from dalang.agents.base import MCP_SERVER, Launch
from dalang.agents.codex.launch import toml_value
from dalang.agents.codex.sandbox import file_rules
from dalang.agents.codex.subagents import roles
from dalang.agents.oneshot import OneShotReply, OneShotRequest
from dalang.agents.terminal.hooks import command_hook
from dalang.core.home import write_private


class _Item(BaseModel):
    type: str = ""
    text: str = ""


class _Usage(BaseModel):
    input_tokens: int = 0  # the cached ones included
    cached_input_tokens: int = 0
    cache_write_input_tokens: int = 0
    output_tokens: int = 0


class _Error(BaseModel):
    message: str


class _Event(BaseModel):
    item: _Item = _Item()
    usage: _Usage | None = None
    error: _Error | None = None


def build(command: Sequence[str], request: OneShotRequest) -> Launch:
    argv = [*command, "exec", "--json", "--ephemeral", "--skip-git-repo-check"]
    # The user's rules could let a command out of the sandbox.
    argv.append("--ignore-rules")
    if request.reach:
        profile = toml_value({"extends": ":read-only", "filesystem": file_rules(request.reach)})
        argv += ["-c", 'default_permissions="dalang"', "-c", f"permissions.dalang={profile}"]
    else:
        argv.append(f"--sandbox={'danger-full-access' if request.sandboxed else 'read-only'}")
    if child := request.delegation:
        config = roles(request.folder, [child.spec])
        config["hooks.SubagentStop"] = [command_hook(child.hook_command)]
        argv += [f"--config={key}={toml_value(value)}" for key, value in config.items()]
        argv.append("--dangerously-bypass-hook-trust")
    else:
        argv.append("--disable=hooks")
    argv += ["-c", 'approval_policy="never"', "-c", 'web_search="disabled"']
    # The user may have registered `dalang mcp`, with a token that can change things.
    argv += ["-c", f'mcp_servers.{MCP_SERVER}={{command="true",enabled=false}}']
    if request.sandboxed:
        argv.append("--disable=plugins")
    if not request.readable:
        argv.append("--disable=shell_tool")
    if request.schema:
        write_private(file := request.folder / "codex-schema.json", json.dumps(request.schema))
        argv.append(f"--output-schema={file}")
    if request.model:
        argv.append(f"--model={request.model}")
    if request.effort:
        argv += ["-c", f"model_reasoning_effort={json.dumps(request.effort)}"]
    return Launch([*argv, "-"])


def read(stdout: str) -> OneShotReply:
    text, usage, error = "", _Usage(), None
    for line in stdout.split("\n"):
        with suppress(ValidationError):
            event = _Event.model_validate_json(line)
            text = event.item.text if event.item.type == "agent_message" else text
            usage = event.usage or usage
            error = event.error.message if event.error else error
    cached = usage.cached_input_tokens + usage.cache_write_input_tokens
    return OneShotReply(
        text=text,
        error=error,
        input_tokens=max(0, usage.input_tokens - cached),
        cache_read_tokens=usage.cached_input_tokens,
        cache_write_tokens=usage.cache_write_input_tokens,
        output_tokens=usage.output_tokens,
    )
