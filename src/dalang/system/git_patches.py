"""What `git diff-tree` says of a change: its lines, and its files."""

import os
from typing import NamedTuple

RAW = ("--raw", "-z", "--find-renames=100%")
#: With these marks, no line of a file can pass for a heading.
PATCH = (
    *("--patch", "--unified=0", "--no-prefix", "--no-color", "--no-ext-diff", "--no-textconv"),
    *("--find-renames", "--output-indicator-new=>", "--output-indicator-old=<"),
)


class Line(NamedTuple):
    path: str
    added: bool
    text: str


def changed_lines(patch: bytes) -> list[Line]:
    path, lines = "", []
    for line in patch.decode(errors="replace").split("\n"):
        if line.startswith(("--- ", "+++ ")):
            path = path if line[4:] == "/dev/null" else line[4:].removesuffix("\t")
        elif line.startswith((">", "<")):
            lines.append(Line(path, line[0] == ">", line[1:].rstrip()))
    return lines


class Entry(NamedTuple):
    """A path as a change leaves it."""

    path: str
    mode: str
    id: str
    is_new: bool


def changed_entries(raw: bytes) -> list[Entry]:
    """Less the deleted ones, and those that were only moved."""
    entries, fields = [], iter(os.fsdecode(raw).split("\0")[:-1])
    for heading in fields:
        _, mode, before, after, how = heading.split(" ")
        path = next(fields)
        if how.startswith("R"):
            path = next(fields)
        if how != "D" and not (before == after and mode.startswith("100")):
            entries.append(Entry(path, mode, after, how == "A"))
    return entries
