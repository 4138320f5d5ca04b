"""What the server and the bridge give each other: a plan, hook calls, and a transcript's lines."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import get_args

from pydantic import BaseModel, TypeAdapter, ValidationError

from dalang.agents.base import PermissionMode
from dalang.agents.catalog import ModelInfo
from dalang.agents.conversation import Entry
from dalang.agents.hooks import HookReply, Hooks, Json
from dalang.agents.records import Meter, Record, Records, Reply
from dalang.agents.signals import Report, Signal
from dalang.system.plain_files import read_plain

#: In a launch's inbox, beside the messages: the bridge breaks off the turn when one appears.
INTERRUPT = "interrupt"


class Agent(BaseModel):
    """All that a probe or a one-shot needs."""

    name: str
    command: list[str]
    login_remedy: str
    model: str | None = None
    effort: str | None = None


class Plan(Agent):
    #: Before `command`, these words run it in the run's sandbox.
    enter: list[str]
    mode: PermissionMode
    resume: str | None
    instructions: str
    prompt_file: Path | None
    inbox: Path
    transcripts: Path
    hook_command: list[str]
    held_hook_command: list[str]
    mcp_command: list[str]
    holds_turn_end: bool


class Findings(BaseModel):
    """Of a probe."""

    version: str | None = None
    problem: str | None = None
    models: list[ModelInfo] = []


class Line(BaseModel):
    entry: Entry | None = None
    reply: Reply | None = None
    meter: Meter | None = None


def resumable_mark(transcript: Path) -> Path:
    """It is there while the agent can be expected to load this conversation again."""
    return transcript.with_suffix(".resumable")


@cache
def _adapter(kind: type) -> TypeAdapter[object]:
    return TypeAdapter(kind)


@dataclass(frozen=True)
class _Codec:
    """For a union of dataclasses, some of which have the same fields."""

    union: object

    def dump(self, value: object) -> Json:
        kind: type = type(value)
        fields = _adapter(kind).dump_python(value, mode="json")
        return {"type": kind.__name__, "fields": fields}

    def load(self, payload: Json) -> object:
        for kind in get_args(self.union):
            if kind.__name__ == payload.get("type"):
                return _adapter(kind).validate_python(payload.get("fields"))
        return None


SIGNALS, REPLIES = _Codec(Signal), _Codec(HookReply)


class _Call(BaseModel):
    signal: Json
    conversation_id: str
    transcript_path: str


class AcpHooks(Hooks):
    def read(self, payload: Json) -> Report:
        try:
            call = _Call.model_validate(payload)
            signal = SIGNALS.load(call.signal)
        except ValidationError:
            return Report(None)
        known = signal if isinstance(signal, Signal) else None
        return Report(known, call.conversation_id, call.transcript_path)

    def write(self, payload: Json, reply: HookReply) -> Json:
        return REPLIES.dump(reply)


class AcpRecords(Records):
    def read_entries(self, line: bytes) -> list[Entry]:
        return [entry] if (entry := _read(line).entry) else []

    def read_record(self, line: bytes) -> Record | None:
        return _read(line).reply if line.startswith(b'{"reply"') else None

    def read_status(self, folder: Path) -> list[Record]:
        meters = (_read(read_plain(file)).meter for file in sorted(folder.glob("*/*.meter")))
        return list(filter(None, meters))


def _read(line: bytes) -> Line:
    try:
        return Line.model_validate_json(line)
    except ValidationError:
        return Line()
