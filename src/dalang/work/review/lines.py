"""Finding a comment's line again in a diff that has moved on."""

import re

from dalang.work.review.models import Side

LONGEST_QUOTE = 500
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")


def as_quote(line: str) -> str:
    return line[:LONGEST_QUOTE].partition("\n")[0].removeprefix("\ufeff").rstrip("\r")


def lines_of(patch: str, side: Side) -> dict[int, str]:
    """The lines that a patch shows of one side, by number."""
    own_sign, group = ("-", 1) if side is Side.OLD else ("+", 2)
    lines: dict[int, str] = {}
    number = None
    for row in patch.split("\n"):
        if hunk := _HUNK.match(row):
            number = int(hunk[group])
        elif row.startswith("diff --git "):
            number = None
        elif number is not None and row.startswith((" ", own_sign)):
            lines[number] = as_quote(row[1:])
            number += 1
    return lines


def locate(lines: dict[int, str], line: int, quote: str) -> int | None:
    """A line that has moved is followed only if no other reads the same."""
    if lines.get(line) == quote:
        return line
    alike = [number for number, text in lines.items() if text == quote]
    return alike[0] if len(alike) == 1 else None
