"""Usage in Codex's conversation logs."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AliasPath, AwareDatetime, BaseModel, Field, ValidationError

from dalang.agents.codex import items
from dalang.agents.codex.config import home_of
from dalang.agents.codex.failures import failure_of
from dalang.agents.conversation import Entry
from dalang.agents.records import (
    Quota,
    Record,
    Records,
    Reply,
    Tokens,
    TurnBegan,
    TurnFailed,
    Window,
    newest_first,
)
from dalang.system.plain_files import read_end

_TELLING = (b'"token_usage_record"', b'"token_count"', b'"task_started"', b'"task_complete"')
_TAIL = 256 * 1024
_SEARCHED = 1000  # the logs of all folders lie together
_Count = Annotated[int, Field(ge=0, le=10**12)]


class _Usage(BaseModel):
    input_tokens: _Count = 0  # with the cached ones
    cached_input_tokens: _Count = 0
    cache_write_input_tokens: _Count = 0
    output_tokens: _Count = 0


class _Reply(BaseModel):
    response_id: str
    model: str
    usage: _Usage


class _Window(BaseModel):
    used_percent: float = Field(allow_inf_nan=False)
    window_minutes: int | None = None
    resets_at: AwareDatetime | None = None


class _Limits(BaseModel):
    primary: _Window | None = None
    secondary: _Window | None = None


class _Error(BaseModel):
    message: str = ""
    codex_error_info: Any = None


class _Event(BaseModel):
    type: Literal["token_count", "task_started", "task_complete"]
    rate_limits: _Limits | None = None
    error: _Error | None = None


class _Line(BaseModel):
    timestamp: AwareDatetime
    payload: _Reply | _Event


class _Context(BaseModel):
    used: _Count = Field(
        validation_alias=AliasPath("payload", "info", "last_token_usage", "total_tokens")
    )
    size: int = Field(gt=0, validation_alias=AliasPath("payload", "info", "model_context_window"))


class _Head(BaseModel):
    id: str = Field(validation_alias=AliasPath("payload", "id"))
    cwd: Path = Field(validation_alias=AliasPath("payload", "cwd"))


class CodexRecords(Records):
    def read_entries(self, line: bytes) -> list[Entry]:
        return items.read_entries(line)

    def thread_of(self, transcript: Path) -> str | None:
        return items.thread_of(transcript)

    def read_record(self, line: bytes) -> Record | None:
        if not any(word in line for word in _TELLING):
            return None
        try:
            found = _Line.model_validate_json(line)
        except ValidationError:
            return None
        match found.payload:
            case _Reply(response_id=reply_id, model=model, usage=usage):
                read, written = usage.cached_input_tokens, usage.cache_write_input_tokens
                fresh = max(usage.input_tokens - read - written, 0)
                tokens = Tokens(fresh, read, written, usage.output_tokens)
                return Reply(reply_id, found.timestamp, model, tokens)
            case _Event(type="task_started"):
                return TurnBegan()
            case _Event(error=_Error() as error):
                return TurnFailed(error.message, failure_of(error.codex_error_info, error.message))
            case _Event(rate_limits=_Limits() as limits) if limits.primary or limits.secondary:
                windows = (
                    Window(_label(window.window_minutes), window.used_percent, window.resets_at)
                    for window in filter(None, (limits.primary, limits.secondary))
                )
                return Quota(found.timestamp, tuple(windows))
        return None

    def latest_quota(self, env: Mapping[str, str]) -> Quota | None:
        """From the ends of the newest logs, whoever started those conversations."""
        days = sorted(home_of(env).glob("sessions/*/*/*"), reverse=True)[:7]
        with suppress(OSError):
            logs = [log for day in days for log in day.glob("*.jsonl")]
            for log in islice(sorted(logs, key=lambda log: -log.stat().st_mtime), 5):
                for line in _newest_lines(log):
                    if isinstance(record := self.read_record(line), Quota):
                        return record
        return None

    def context_percent(self, folder: Path, transcript_path: str | None) -> float:
        with suppress(OSError):
            lines = _newest_lines(Path(transcript_path)) if transcript_path else []
            for line in (line for line in lines if b'"token_count"' in line):
                with suppress(ValidationError):
                    context = _Context.model_validate_json(line)
                    return 100 * context.used / context.size
        return 0

    def transcripts_in(self, env: Mapping[str, str], checkout: Path) -> list[tuple[str, Path]]:
        found = []
        for log in newest_first(home_of(env).glob("sessions/*/*/*/*.jsonl"))[:_SEARCHED]:
            with suppress(ValidationError), log.open("rb") as file:
                head = _Head.model_validate_json(file.readline(_TAIL))
                if head.cwd.is_relative_to(checkout) and not items.thread_of(log):
                    found.append((head.id, log))
        return found

    def conversation_in(self, transcript: Path) -> str | None:
        return transcript.stem[-36:]  # a UUID ends the name of each log


def _newest_lines(log: Path) -> list[bytes]:
    return read_end(log, _TAIL).splitlines()[::-1]


def _label(minutes: int | None) -> str:
    if not minutes:
        return "plan"
    for unit, length in (("d", 1440), ("h", 60)):
        if minutes % length == 0:
            return f"{minutes // length} {unit}"
    return f"{minutes} min"
