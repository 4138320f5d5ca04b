"""One task as a file spells it, and the names by which people mean its fields."""

import re
from dataclasses import dataclass, field

_SPELLINGS = {
    "title": ("title", "task", "task name", "name", "summary", "subject", "content"),
    "body": ("body", "description", "details", "notes", "goal", "context", "finding", "prompt"),
    "key": ("id", "key", "ref", "#", "no", "number", "task id", "issue key"),
    "after": ("after", "depends on", "depends", "dependencies", "blocked by", "needs"),
    "priority": ("priority", "prio"),
    "flow": ("flow", "type", "kind", "issue type"),
    "agent": ("agent",),
    "model": ("model",),
    "effort": ("effort",),
    "done_when": ("done when", "acceptance criteria"),
    "constraints": ("constraints",),
    "status": ("status", "stage", "state", "done", "completed"),
}
_FIELDS = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings}


@dataclass
class Row:
    line: int
    fields: dict[str, str]
    is_done: bool = False
    problem: str | None = None


@dataclass
class Parsed:
    rows: list[Row]
    #: What was read past, which a person may not expect.
    notes: list[str] = field(default_factory=list)


def field_named(typed: str) -> str | None:
    return _FIELDS.get(plain(re.sub(r"[_\-:*]", " ", typed)))


def plain(text: str) -> str:
    return " ".join(text.split()).casefold()
