"""Usage in Claude Code's transcripts, and in what it tells its status line."""

import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasPath, AwareDatetime, BaseModel, Field, ValidationError

from dalang.agents.base import LaunchRequest
from dalang.agents.claude import items
from dalang.agents.claude.user_state import own_folder
from dalang.agents.conversation import Entry
from dalang.agents.hooks import Json
from dalang.agents.records import (
    Meter,
    Quota,
    Record,
    Records,
    Reply,
    Tokens,
    Window,
    first_lines,
    newest_first,
)
from dalang.system.plain_files import read_plain

STATUS_FILE = "claude-status.json"
_Count = Annotated[int, Field(ge=0, le=10**12)]


class _Usage(BaseModel):
    input_tokens: _Count = 0
    cache_read_input_tokens: _Count | None = 0
    cache_creation_input_tokens: _Count | None = 0
    output_tokens: _Count = 0
    for_an_hour: _Count | None = Field(
        0, validation_alias=AliasPath("cache_creation", "ephemeral_1h_input_tokens")
    )


class _Message(BaseModel):
    id: str
    model: str
    usage: _Usage


class _Refusal(BaseModel):
    status: str
    resets_at: AwareDatetime | None = Field(None, alias="resetsAt")
    window: str = Field("", alias="rateLimitType")


class _Line(BaseModel):
    timestamp: AwareDatetime
    message: _Message
    refusal: _Refusal | None = Field(None, alias="quotaLimits")


class _Window(BaseModel):
    used_percentage: float = Field(allow_inf_nan=False)
    resets_at: AwareDatetime | None = None


class _Status(BaseModel):
    transcript_path: str
    usd: float = Field(
        0, ge=0, allow_inf_nan=False, validation_alias=AliasPath("cost", "total_cost_usd")
    )
    rate_limits: dict[str, Any] | None = None
    context_percent: float | None = Field(
        None, validation_alias=AliasPath("context_window", "used_percentage")
    )


class _Place(BaseModel):
    cwd: Path


class _Settings(BaseModel):
    status_line: Json = Field({}, alias="statusLine")


class ClaudeRecords(Records):
    def read_entries(self, line: bytes) -> list[Entry]:
        return items.read_entries(line)

    def thread_of(self, transcript: Path) -> str | None:
        return items.thread_of(transcript)

    def read_record(self, line: bytes) -> Record | None:
        if b'"usage"' not in line:
            return None
        try:
            found = _Line.model_validate_json(line)
        except ValidationError:
            return None
        if found.refusal and found.refusal.status == "rejected":
            window = Window(_label(found.refusal.window), 100, found.refusal.resets_at)
            return Quota(found.timestamp, (window,))
        usage = found.message.usage
        written = usage.cache_creation_input_tokens or 0
        tokens = Tokens(
            usage.input_tokens,
            usage.cache_read_input_tokens or 0,
            written,
            usage.output_tokens,
            min(usage.for_an_hour or 0, written),
        )
        if tokens == Tokens():  # a notice of the CLI's own
            return None
        return Reply(found.message.id, found.timestamp, found.message.model, tokens)

    def read_status(self, folder: Path) -> list[Record]:
        file = folder / STATUS_FILE
        try:
            time = datetime.fromtimestamp(file.stat().st_mtime, UTC)
            status = _Status.model_validate_json(file.read_bytes())
        except (OSError, ValidationError):
            return []  # not there yet, or half written
        windows = []
        for name, entry in (status.rate_limits or {}).items():
            with suppress(ValidationError):
                window = _Window.model_validate(entry)
                windows.append(Window(_label(name), window.used_percentage, window.resets_at))
        meter = Meter(status.transcript_path, status.usd)
        return [meter, Quota(time, tuple(windows))] if windows else [meter]

    def context_percent(self, folder: Path, transcript_path: str | None) -> float:
        with suppress(OSError, ValidationError):
            status = _Status.model_validate_json((folder / STATUS_FILE).read_bytes())
            if status.transcript_path == transcript_path:
                return status.context_percent or 0
        return 0

    def transcripts_in(self, env: Mapping[str, str], checkout: Path) -> list[tuple[str, Path]]:
        # Its folders are named after the working directory, in a way that is not one to one.
        name = re.sub(r"[^a-zA-Z0-9]", "-", str(checkout))[:200]
        files = newest_first(own_folder(env).glob(f"projects/{name}*/*.jsonl"))
        return [(file.stem, file) for file in files if _began_in(file, checkout)]

    def subagent_transcripts(self, transcript: Path) -> list[Path]:
        return sorted((transcript.with_suffix("") / "subagents").rglob("*.jsonl"))


def _began_in(transcript: Path, checkout: Path) -> bool:
    for line in first_lines(transcript):
        with suppress(ValidationError):
            return _Place.model_validate_json(line).cwd.is_relative_to(checkout)
    return False


def status_line(env: Mapping[str, str], request: LaunchRequest) -> Json:
    """Keeps a copy of the status line's input, then hands that to the user's own command."""
    file = shlex.quote(str(request.folder / STATUS_FILE))
    theirs: Json = {}
    for settings in (
        own_folder(env) / "settings.json",
        request.cwd / ".claude" / "settings.json",
        request.repo / ".claude" / "settings.local.json",
        request.cwd / ".claude" / "settings.local.json",
    ):
        can_follow = not (request.sandboxed and request.cwd in settings.parents)
        with suppress(ValidationError):
            theirs |= _Settings.model_validate_json(
                read_plain(settings, follow=can_follow)
            ).status_line
    onward = f"; exec < {file}\n{theirs['command']}" if theirs.get("command") else ""
    return theirs | {"type": "command", "command": f"cat > {file}{onward}"}


def _label(window: str) -> str:
    short = window.replace("five_hour", "5 h").replace("seven_day", "7 d")
    return short.replace("_", " ")[:40] or "plan"
