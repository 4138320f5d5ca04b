"""Read `.claude/WAL.md`. Models and people write it, so any reasonable layout is accepted."""

import re
import warnings
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from dalang.core.errors import InvalidInput, TooLarge

WAL_PATH = ".claude/WAL.md"
TRACES_PATH = ".claude/workflows/runs"
#: All that a `wal:` commit may hold.
CHECKPOINT_PATHS = (WAL_PATH, ".claude/agent-memory", TRACES_PATH)
SUBJECT_PREFIX = "wal:"
MAX_LINES = 40
MAX_BYTES = 64 * 1024

TEMPLATE = """\
# Checkpoint
session:
updated:

## chain

## next

## verify
"""

_BULLET = r"(?:[-*+•]|\d{1,3}[.)])"
_LIST_ITEM = re.compile(rf"{_BULLET}\s+")
_STEP = re.compile(rf"(?:{_BULLET}\s*)?\[\s*(\S?)\s*\](?!\()\s*(.*)")
_LABEL = re.compile(
    rf"(?:#+\s*|{_BULLET}\s+)?[*_`]*(session|updated|chain|next|verify)(?: (?:id|at|steps?))?"
    r"[*_`]*\s*(?:[:：=](?:[*_]+(?=\s|$))?\s*(.*))?",
    re.IGNORECASE,
)
_FAN_OUT = re.compile(rf"(?:{_BULLET}\s+)?`?wf\s*:\s*(.*?)`?", re.IGNORECASE)
_FAN_OUT_KEY = re.compile(r"(?:^|\s)(run|runid|args|done|harvested)\s*=\s*", re.IGNORECASE)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # pasted from a terminal
_DECORATION = re.compile(r"```.*|[-*_=]{3,}|<!--.*-->")


class StepState(StrEnum):
    DONE = "done"
    IN_PROGRESS = "in_progress"
    TO_DO = "to_do"


_MARKS = {"": StepState.TO_DO, **dict.fromkeys("xX✓✔", StepState.DONE)}


@dataclass(frozen=True)
class Step:
    state: StepState
    text: str


@dataclass(frozen=True)
class FanOut:
    """One `wf:` line. `run` is its trace folder; `done` reads `k/N`."""

    purpose: str
    run: str = ""
    run_id: str = ""
    args: str = ""
    done: str = ""
    harvested: str = ""


@dataclass
class Checkpoint:
    session: str | None = None
    updated: datetime | None = None
    steps: list[Step] = field(default_factory=list)
    next: str | None = None
    verify: list[str] = field(default_factory=list)
    fan_outs: list[FanOut] = field(default_factory=list)
    #: What is wrong with the file. None of it stops the rest from being read.
    problems: list[str] = field(default_factory=list)

    @property
    def unfinished(self) -> bool:
        return any(step.state is not StepState.DONE for step in self.steps)


def read_text(worktree: Path) -> str:
    """The file's text; empty if there is none."""
    path = worktree / WAL_PATH
    if not path.is_file():
        return ""
    if not path.resolve().is_relative_to(worktree.resolve()):
        raise InvalidInput(f"{WAL_PATH} links outside the repository. Make it an ordinary file.")
    if path.stat().st_size > MAX_BYTES:
        raise TooLarge(f"{WAL_PATH} is over {MAX_BYTES // 1024} KB. Cut it to {MAX_LINES} lines.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidInput(f"{WAL_PATH} is not UTF-8. Save it again as UTF-8.") from None


def read(worktree: Path) -> Checkpoint:
    return parse(read_text(worktree))


def parse(text: str) -> Checkpoint:
    """Never raises: what cannot be understood is left out or listed under `problems`."""
    lines = _COLOUR.sub("", text).removeprefix("\ufeff").rstrip().splitlines()
    checkpoint = Checkpoint()
    parts: dict[str, list[str]] = {name: [] for name in ("session", "updated", "next", "verify")}
    section, under_heading = "", False
    for line in (" ".join(line.split()) for line in lines):
        if not line or _DECORATION.fullmatch(line):
            continue
        if fan_out := _FAN_OUT.fullmatch(line):
            checkpoint.fan_outs.append(_fan_out(fan_out[1]))
            continue
        if label := _LABEL.fullmatch(line):
            section, line = label[1].lower(), label[2] or ""
            under_heading = not line
        elif line.startswith("#"):
            section, line = "", ""
        if step := _STEP.fullmatch(line):
            if section in ("next", "verify") and under_heading:
                parts[section].append(step[2])
            elif step[2]:
                # An unknown mark counts as unfinished: resuming too often is the safer mistake.
                checkpoint.steps.append(Step(_MARKS.get(step[1], StepState.IN_PROGRESS), step[2]))
                section = "chain"
        elif line and section in parts:
            parts[section].append(line)

    checkpoint.session = parts["session"][0].strip("`") if parts["session"] else None
    checkpoint.next = " ".join(map(_without_bullet, parts["next"])) or None
    checkpoint.verify = [_without_bullet(check) for check in parts["verify"]]
    if parts["updated"]:
        try:
            checkpoint.updated = parse_time(parts["updated"][0].strip("`"))
        except InvalidInput as error:
            checkpoint.problems.append(f"`updated`: {error.message}")
    checkpoint.problems += _problems(checkpoint, len(lines), parts["next"])
    return checkpoint


def parse_time(text: str) -> datetime:
    """A time with no zone is local. A date that reads two ways is refused, not guessed."""
    from dateutil import parser

    remedy = "Write it like 2030-01-31T14:05Z."
    try:
        with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
            moment = parser.parse(text)
            year_leads = re.match(r"\d{4}", text)
            if not year_leads and moment != parser.parse(text, dayfirst=True):
                raise InvalidInput(f"In {text!r} the day and month could be swapped. {remedy}")
        return moment.astimezone()
    except (ValueError, ArithmeticError, OSError, parser.UnknownTimezoneWarning):
        raise InvalidInput(f"{text!r} is not a time. {remedy}") from None


def _without_bullet(line: str) -> str:
    return line[bullet.end() :] if (bullet := _LIST_ITEM.match(line)) else line


def _fan_out(text: str) -> FanOut:
    purpose, *pairs = _FAN_OUT_KEY.split(text)
    names = (key.lower().replace("runid", "run_id") for key in pairs[::2])
    return FanOut(purpose, **dict(zip(names, pairs[1::2], strict=True)))


def _problems(checkpoint: Checkpoint, line_count: int, next_lines: list[str]) -> list[str]:
    problems = []
    if line_count > MAX_LINES:
        problems.append(f"It has {line_count} lines; the limit is {MAX_LINES}. Rewrite it shorter.")
    if checkpoint.unfinished and not checkpoint.next:
        problems.append("Steps are unfinished, but there is no `next`. Add one instruction.")
    if sum(bool(_LIST_ITEM.match(line)) for line in next_lines) > 1:
        problems.append("`next` is a list. Keep one instruction; move the rest to the chain.")
    if checkpoint.next and not checkpoint.steps:
        problems.append("There is a `next`, but no step. Add the chain, as `- [ ] step` lines.")
    return problems
