"""The conversation in a log of Codex. It logs a command only at its end, so a hook begins each."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import AliasPath, AwareDatetime, BaseModel, Field, ValidationError

from dalang.agents.codex import sandbox
from dalang.agents.conversation import (
    Entry,
    ItemKind,
    ToolStatus,
    checklist,
    file_diff,
    one_line,
    whole_file,
)
from dalang.agents.hooks import Json
from dalang.agents.terminal.hooks import subject_of
from dalang.system.plain_files import open_plain

_TELLING = (b'"item_completed"', b'_call"', b'_call_output"', b'"turn_aborted"', b'"task_complete"')
_STATUSES = {"completed": ToolStatus.OK, "declined": ToolStatus.DENIED}
#: Dalang has an item of its own for a question. The others only wrap or await other calls.
_UNSHOWN = ("request_user_input", "request_user_input_async", "exec", "wait")
_BAD_PATCH = "apply_patch verification failed"
_LONGEST_HEAD = 4 * 1024 * 1024


class _Part(BaseModel):
    text: str = ""


class _Change(BaseModel):
    type: str
    content: str = ""
    unified_diff: str = ""
    move_path: str | None = None

    def diff(self, path: str) -> str:
        if self.type == "update":
            return file_diff(path, self.move_path or path, self.unified_diff)
        return whole_file(path, self.content, is_added=self.type == "add")


class _Item(BaseModel):
    type: str
    id: str
    status: str = "completed"
    content: list[_Part] | None = None
    questions: Any = None
    text: str = ""
    command: list[str] = []
    source: Any = None
    aggregated_output: str | None = None
    exit_code: int | None = None
    changes: dict[str, _Change] = {}
    stderr: str | None = None
    server: str = ""
    tool: str = ""
    arguments: Any = None
    result: list[_Part] = Field([], validation_alias=AliasPath("result", "content"))
    error: str = Field("", validation_alias=AliasPath("error", "message"))
    query: str = ""
    path: str = ""
    kind: str = ""
    agent_thread_id: str | None = None


class _Payload(BaseModel):
    type: str
    turn_id: str = ""
    item: _Item | None = None
    started_at: AwareDatetime | None = Field(None, alias="started_at_ms")
    error: str = Field("", validation_alias=AliasPath("error", "message"))
    call_id: str = ""
    name: str = ""
    arguments: str = ""
    output: str | list[_Part] = ""


class _Line(BaseModel):
    timestamp: AwareDatetime
    payload: _Payload


class _Head(BaseModel):
    id: str = Field(validation_alias=AliasPath("payload", "id"))
    parent: str | None = Field(None, validation_alias=AliasPath("payload", "parent_thread_id"))


def read_entries(raw: bytes) -> list[Entry]:
    if not any(word in raw for word in _TELLING):
        return []
    try:
        line = _Line.model_validate_json(raw)
    except ValidationError:
        return []
    return list(_of_payload(line.payload, line.timestamp))


def thread_of(transcript: Path) -> str | None:
    with open_plain(transcript) as file:
        head = _Head.model_validate_json(file.readline(_LONGEST_HEAD))
    return head.id if head.parent else None


def call_began(key: str, name: str, given: Json, at: datetime | None = None) -> list[Entry]:
    if name == "update_plan" and isinstance(plan := given.get("plan"), list):
        steps = ((one.get("step"), one.get("status")) for one in plan if isinstance(one, dict))
        return [Entry(f"plan:{key}", ItemKind.PLAN, at, checklist(steps))]
    if name in _UNSHOWN:
        return []
    subject = given.get("cmd") or given.get("task_name") or subject_of(name, given)
    text, running = one_line(sandbox.unwrapped(str(subject))), ToolStatus.RUNNING
    return [Entry(key, ItemKind.TOOL, at, text, name, given, status=running, is_fallback=True)]


def _of_payload(payload: _Payload, at: datetime) -> Iterator[Entry]:
    key, output = payload.call_id, _text(payload.output)
    match payload.type:
        case "item_completed" if payload.item:
            yield from _of_item(payload.item, at, payload.started_at or at)
        case "function_call":
            with suppress(ValueError, RecursionError):
                if isinstance(given := json.loads(payload.arguments), dict):
                    yield from call_began(key, payload.name, given, at)
        case "custom_tool_call_output" if output.startswith("Script failed"):
            why = output.rpartition("Script error:")[2].strip()
            failed = ToolStatus.FAILED
            if why.startswith(_BAD_PATCH):
                yield Entry(key, at=at, output=why, status=failed, of_running="apply_patch")
            elif "blocked by PreToolUse hook" not in why:  # Dalang's refusal has marked that call
                line = one_line(why)
                yield Entry(key, ItemKind.TOOL, at, line, "Script", output=why, status=failed)
        case "function_call_output" | "custom_tool_call_output":
            has_failed = output.startswith(("aborted", _BAD_PATCH))
            status = ToolStatus.FAILED if has_failed else ToolStatus.OK
            yield Entry(key, output=output, status=status, is_fallback=True)
        case "turn_aborted":
            yield Entry(f"end:{payload.turn_id}", ItemKind.NOTICE, at, "The turn was interrupted.")
        case "task_complete" if payload.error:
            yield Entry(f"end:{payload.turn_id}", ItemKind.NOTICE, at, payload.error)


def _of_item(item: _Item, at: datetime, began: datetime) -> Iterator[Entry]:
    def tool(name: str, text: str, given: Json | None, output: str, diff: str = "") -> Entry:
        status = _STATUSES.get(item.status, ToolStatus.FAILED)
        line = one_line(text)
        return Entry(item.id, ItemKind.TOOL, began, line, name, given, output, diff or None, status)

    said = _text(item.content or []).strip()
    match item.type:
        case "UserMessage" if said:
            yield Entry(item.id, ItemKind.USER, at, said)
        case "AgentMessage" if said and not item.questions:
            yield Entry(f"said:{item.id}", ItemKind.AGENT, at, said)
        case "Plan":
            yield Entry(item.id, ItemKind.PLAN, at, item.text)
        case "ContextCompaction":
            yield Entry(item.id, ItemKind.NOTICE, at, "The context was compacted.")
        case "CommandExecution" if item.command:
            command = sandbox.unwrapped(item.command[-1])
            code = f"Exit code {item.exit_code}\n" if item.exit_code else ""
            name = "Shell" if item.source == "user_shell" else "Bash"
            yield tool(name, command, {"command": command}, code + (item.aggregated_output or ""))
        case "FileChange":
            diff = "".join(change.diff(path) for path, change in item.changes.items())
            yield tool("Edit", ", ".join(item.changes), None, item.stderr or "", diff)
        case "McpToolCall":
            name = f"mcp__{item.server}__{item.tool}"
            given = item.arguments if isinstance(item.arguments, dict) else {}
            yield tool(name, subject_of(name, given), given, item.error or _text(item.result))
        case "WebSearch":
            yield tool("WebSearch", item.query, None, "")
        case "ImageView":
            yield tool("ViewImage", item.path, None, "")
        case "SubAgentActivity" if item.kind == "started":
            yield Entry(item.id, name="Agent", subagent=item.agent_thread_id)


def _text(content: str | list[_Part]) -> str:
    return content if isinstance(content, str) else "\n".join(part.text for part in content)
