"""The conversation in a transcript of Claude Code."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import AliasPath, AwareDatetime, BaseModel, Field, ValidationError

from dalang.agents.claude import auto, plan_mode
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
from dalang.agents.terminal.receipts import without_paste_tags
from dalang.system.plain_files import read_plain

_TELLING = (b'"user"', b'"assistant"', b'"queued_command"', b'"compact_boundary"')
#: Dalang has an item of its own for each of these, with the answer.
_ASKING = ("AskUserQuestion", plan_mode.TOOL)
_DELEGATING = ("Agent", "Task")
_TAG = re.compile(r"<([a-z-]+)>(.*?)</\1>", re.DOTALL)
_CLIS_OWN = re.compile(r"\s*<(command-|local-command-|bash-|task-notification)")


class _Block(BaseModel):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: Json = {}
    tool_use_id: str = ""
    content: "str | list[_Block] | None" = None
    is_error: bool | None = None


class _Hunk(BaseModel):
    old_start: int = Field(alias="oldStart")
    old_lines: int = Field(alias="oldLines")
    new_start: int = Field(alias="newStart")
    new_lines: int = Field(alias="newLines")
    lines: list[str]

    def __str__(self) -> str:
        span = f"-{self.old_start},{self.old_lines} +{self.new_start},{self.new_lines}"
        return "\n".join([f"@@ {span} @@", *self.lines])


class _Edit(BaseModel):
    path: str = Field(alias="filePath")
    hunks: list[_Hunk] = Field(alias="structuredPatch")
    type: str = ""
    content: str = ""


class _Line(BaseModel):
    type: str
    subtype: str = ""
    uuid: str
    parent: str | None = Field(None, alias="parentUuid")
    timestamp: AwareDatetime
    content: str | list[_Block] = Field("", validation_alias=AliasPath("message", "content"))
    #: A prompt that came during a turn.
    queued: str | list[_Block] = Field("", validation_alias=AliasPath("attachment", "prompt"))
    result: Any = Field(None, alias="toolUseResult")
    denial: str | None = Field(None, alias="toolDenialKind")
    ending: str | None = Field(None, alias="toolCallEnded")
    is_meta: bool = Field(False, alias="isMeta")
    is_summary: bool = Field(False, alias="isCompactSummary")
    is_error: bool = Field(False, alias="isApiErrorMessage")
    is_subagents: bool = Field(False, alias="isSidechain")


class _Meta(BaseModel):
    call: str = Field("", alias="toolUseId")


def read_entries(raw: bytes) -> list[Entry]:
    if not any(word in raw for word in _TELLING):
        return []
    try:
        line = _Line.model_validate_json(raw)
    except ValidationError:
        return []
    if line.subtype == "compact_boundary":
        return [Entry(line.uuid, ItemKind.NOTICE, line.timestamp, "The context was compacted.")]
    if line.is_meta or line.is_summary:
        return []
    return list(_of_agent(line) if line.type == "assistant" else _of_user(line))


def thread_of(transcript: Path) -> str | None:
    """A subagent's is the id of the call that started it."""
    if "subagents" not in transcript.parts[-4:-1]:
        return None
    meta = _Meta.model_validate_json(read_plain(transcript.with_suffix(".meta.json")))
    return meta.call or transcript.stem


def _of_agent(line: _Line) -> Iterator[Entry]:
    at = line.timestamp
    if said := _text(line.content).strip():
        yield Entry(line.uuid, ItemKind.NOTICE if line.is_error else ItemKind.AGENT, at, said)
    for call in _blocks(line.content, "tool_use"):
        given = dict(call.input)
        if isinstance(command := given.get("command"), str):
            given["command"] = auto.unmarked(command)
        if call.name == "TodoWrite" and isinstance(todos := given.get("todos"), list):
            steps = ((t.get("content"), t.get("status")) for t in todos if isinstance(t, dict))
            yield Entry(f"todos:{call.id}", ItemKind.PLAN, at, checklist(steps))
        elif call.name not in _ASKING:
            delegates = call.name in _DELEGATING
            title = given.get("description") if delegates else given.get("subject")
            text = one_line(str(title or subject_of(call.name, given)))
            yield Entry(
                call.id,
                ItemKind.TOOL,
                at,
                text,
                call.name,
                given,
                status=ToolStatus.RUNNING,
                subagent=call.id if delegates else None,
            )


def _of_user(line: _Line) -> Iterator[Entry]:
    for result in _blocks(line.content, "tool_result"):
        is_launch = isinstance(line.result, dict) and line.result.get("status") == "async_launched"
        output = _text(result.content or "")
        yield Entry(
            result.tool_use_id,
            output="It works in the background." if is_launch else _untagged(output),
            diff=_diff(line.result),
            status=_status(line, result),
        )
    said = without_paste_tags(_text(line.content or line.queued)).strip()
    if not said or (line.is_subagents and line.parent is None):  # its job is its call's input
        return
    if _CLIS_OWN.match(said):
        yield from _of_cli(line, dict(_TAG.findall(said)))
    elif said.startswith("[Request interrupted by user"):
        yield Entry(line.uuid, ItemKind.NOTICE, line.timestamp, "The turn was interrupted.")
    else:
        yield Entry(line.uuid, ItemKind.USER, line.timestamp, said)


def _of_cli(line: _Line, tags: dict[str, str]) -> Iterator[Entry]:
    """What it records as the user's words, and is not."""
    key, at = line.uuid, line.timestamp
    if command := tags.get("command-name"):
        yield Entry(key, ItemKind.USER, at, f"{command} {tags.get('command-args', '')}".strip())
    elif command := tags.get("bash-input"):
        given = {"command": command}
        yield Entry(key, ItemKind.TOOL, at, one_line(command), "Shell", given, status=ToolStatus.OK)
    elif "bash-stdout" in tags and line.parent:
        yield Entry(line.parent, output=tags["bash-stdout"] + tags.get("bash-stderr", ""))
    elif news := dict(_TAG.findall(tags.get("task-notification", ""))):
        if summary := news.get("summary"):
            yield Entry(key, ItemKind.NOTICE, at, one_line(summary))
        if news.get("status") == "failed" and (call := news.get("tool-use-id")):
            yield Entry(call, status=ToolStatus.FAILED)


def _status(line: _Line, result: _Block) -> ToolStatus:
    if not result.is_error:
        return ToolStatus.OK
    was_refused = line.denial and line.ending != "stopped_during_run"
    return ToolStatus.DENIED if was_refused else ToolStatus.FAILED


def _diff(result: object) -> str | None:
    with suppress(ValidationError):
        edit = _Edit.model_validate(result)
        if edit.type == "create":
            return whole_file(edit.path, edit.content, is_added=True)
        return file_diff(edit.path, edit.path, "\n".join(map(str, edit.hunks)))
    return None


def _untagged(output: str) -> str:
    return output.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")


def _blocks(content: str | list[_Block], kind: str) -> list[_Block]:
    return [] if isinstance(content, str) else [block for block in content if block.type == kind]


def _text(content: str | list[_Block]) -> str:
    if isinstance(content, str):
        return content
    parts = ("[an image]" if block.type == "image" else block.text for block in content)
    return "\n".join(filter(None, parts))
