"""`claude -p`: its flags, and what it prints."""

import json
from collections.abc import Sequence

from pydantic import BaseModel, Field, JsonValue, TypeAdapter, ValidationError

from dalang.agents.base import Launch
from dalang.agents.claude import subagents
from dalang.agents.hooks import Json
from dalang.agents.oneshot import OneShotReply, OneShotRequest
from dalang.agents.subagents import DELEGATE
from dalang.agents.terminal.hooks import command_hook


class _ModelUsage(BaseModel):
    input: int = Field(0, alias="inputTokens")
    cache_read: int = Field(0, alias="cacheReadInputTokens")
    cache_write: int = Field(0, alias="cacheCreationInputTokens")
    output: int = Field(0, alias="outputTokens")


class _Result(BaseModel):
    is_error: bool = False
    result: str = ""
    structured_output: JsonValue = None
    total_cost_usd: float | None = None
    models: dict[str, _ModelUsage] = Field({}, alias="modelUsage")


def build(command: Sequence[str], request: OneShotRequest) -> Launch:
    argv = [*command, "-p", "--output-format=json", "--no-session-persistence"]
    argv += ["--permission-mode=dontAsk", "--strict-mcp-config", "--disable-slash-commands"]
    if request.confined:
        # Else the user's CLAUDE.md would be in its prompt, and their rules could let it read more.
        argv += ["--restricted", "--safe-mode"]
    settings: Json = {"disableAllHooks": True}
    tools = "Read,Grep,Glob"
    if child := request.delegation:
        settings = {"hooks": {"SubagentStop": [command_hook(child.hook_command)]}}
        tools += f",{DELEGATE}"
        argv.append(subagents.one_shot_flag(request.folder, child.spec))
    argv.append(f"--settings={json.dumps(settings)}")
    if request.readable:
        argv += [f"--tools={tools}", f"--add-dir={request.readable}"]
    else:
        argv.append("--tools=")
    if request.schema:
        argv.append(f"--json-schema={json.dumps(request.schema)}")
    if request.model:
        argv.append(f"--model={request.model}")
    if request.effort:
        argv.append(f"--effort={request.effort}")
    return Launch(argv)


def read(stdout: str) -> OneShotReply:
    try:
        # A user's `verbose` setting makes it print every message, with the result last.
        printed: _Result | list[_Result] = TypeAdapter(_Result | list[_Result]).validate_json(
            stdout
        )
        result = printed[-1] if isinstance(printed, list) else printed
    except (ValidationError, IndexError):
        return OneShotReply(error="it printed no result")
    structured, models = result.structured_output, result.models
    return OneShotReply(
        text=result.result if structured is None else json.dumps(structured, ensure_ascii=False),
        error=(result.result or "it gave no reason") if result.is_error else None,
        model=max(models, key=lambda name: models[name].output, default=None),
        input_tokens=sum(used.input for used in models.values()),
        cache_read_tokens=sum(used.cache_read for used in models.values()),
        cache_write_tokens=sum(used.cache_write for used in models.values()),
        output_tokens=sum(used.output for used in models.values()),
        cost_usd=result.total_cost_usd,
    )
