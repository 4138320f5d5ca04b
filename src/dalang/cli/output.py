"""Printing. Rich loads only when a person reads, and outside text is never markup or escapes."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

Json = dict[str, Any]
#: A piece of a line: plain text, or text and its Rich style.
Span = str | tuple[str, str]
#: By heading: the name of a row's field, or a function of the row.
Columns = Mapping[str, str | Callable[[Json], Span | None]]

_JSON = "dalang.json"
# Control characters but tab and newline, direction overrides, and undecodable bytes.
_UNPRINTABLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_STATE_STYLES = {
    "green": ("done", "complete", "completed", "landed", "delivered", "active", "ok", "passed"),
    "cyan": (
        "in_review",
        "starting",
        "working",
        "running",
        "finishing",
        "verifying",
        "queued",
        "repairing",
    ),
    "yellow": (
        "waiting",
        "parked",
        "paused",
        "interrupted",
        "staged",
        "warning",
        "unavailable",
        "unapproved",
        "held",
    ),
    "red": ("failed", "conflict", "problem", "denied"),
}


def printable(text: str) -> str:
    return re.sub(_UNPRINTABLE, "\ufffd", text.replace("\r\n", "\n"))


def state(name: str | None) -> Span:
    style = next((style for style, names in _STATE_STYLES.items() if name in names), "")
    return (name or "", style)


def interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def print_json(value: object) -> None:
    click.echo(json.dumps(value, default=_as_json))


def note_json(context: click.Context, _: click.Parameter, is_given: bool) -> None:
    context.meta[_JSON] = is_given


def wants_json() -> bool:
    """Whether the running command was given `--json`."""
    return bool(click.get_current_context().meta.get(_JSON))


def report(value: object, *spans: Span) -> None:
    """The usual end of a command: its result for a script, or one line for a person."""
    return print_json(value) if wants_json() else say(*spans)


def some(names: list[str], most: int = 10) -> str:
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")


def listing(rows: Sequence[Json], columns: Columns, *, empty: str) -> None:
    """The end of a `list` command."""
    return print_json(rows) if wants_json() else table(rows, columns, empty=empty)


def record(value: object, fields: Mapping[str, Span | None]) -> None:
    """The end of a `show` command."""
    return print_json(value) if wants_json() else details(fields)


@cache
def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    piped = not (sys.stderr if stderr else sys.stdout).isatty()
    # A pipe has no width, and `grep` wants whole rows.
    width = 10_000 if piped else None
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def text(*spans: Span) -> "Text":
    from rich.text import Text

    styled = ((span, "") if isinstance(span, str) else span for span in spans)
    return Text.assemble(*((printable(content), style) for content, style in styled))


def say(*spans: Span, stderr: bool = False) -> None:
    # The terminal wraps, so that a link or a command can be copied in one piece.
    console(stderr=stderr).print(text(*spans), soft_wrap=True)


def warn(message: str) -> None:
    click.echo(f"{click.style('Warning:', fg='yellow')} {printable(message)}", err=True)


def table(rows: Sequence[Json], columns: Columns, *, empty: str) -> None:
    """Short columns keep their width on a narrow screen; long ones wrap."""
    from rich.table import Table

    if not rows:
        say((empty, "dim"))
        return
    getters = [itemgetter(each) if isinstance(each, str) else each for each in columns.values()]
    cells = [[text(get(row) or "") for get in getters] for row in rows]
    grid = Table(box=None, pad_edge=False, header_style="dim")
    for index, title in enumerate(columns):
        short = all(len(row[index]) <= 16 for row in cells)
        grid.add_column(title.upper(), no_wrap=short, overflow="fold")
    for row in cells:
        grid.add_row(*row)
    _print_grid(grid)


def details(fields: Mapping[str, Span | None]) -> None:
    """Labelled values; empty ones are left out."""
    from rich.table import Table

    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, value in fields.items():
        if content := text(value or ""):
            grid.add_row(text(label), content)
    _print_grid(grid)


def _print_grid(grid: "Table") -> None:
    if console().is_terminal:
        return console().print(grid)
    # Rich pads the last column too, which `cut` and `grep 'x$'` would trip on.
    with console().capture() as drawn:
        console().print(grid)
    return console().out("\n".join(line.rstrip(" ") for line in drawn.get().split("\n")), end="")


def diff_style(line: str) -> str:
    if line.startswith(("diff ", "+++ ", "--- ")):
        return "bold"
    return {"+": "green", "-": "red", "@": "cyan"}.get(line[:1], "")


def show_diff(lines: Iterable[str]) -> None:
    for line in map(printable, lines):
        is_bold = (style := diff_style(line)) == "bold"
        click.secho(line, bold=is_bold or None, fg=None if is_bold else style or None)


def ago(timestamp: str | None) -> str:
    from datetime import UTC, datetime

    if not timestamp:
        return ""
    seconds = (datetime.now(UTC) - datetime.fromisoformat(timestamp)).total_seconds()
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= length:
            return f"{seconds // length:.0f} {unit} ago"
    return "just now"


def moment(timestamp: str | None, *, with_zone: bool = False) -> str:
    """In the reader's own time zone."""
    from datetime import datetime

    form = "%a %d %b %H:%M" + " %Z" * with_zone
    return datetime.fromisoformat(timestamp).astimezone().strftime(form) if timestamp else ""


def size(byte_count: int) -> str:
    for unit, length in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if byte_count >= length:
            return f"{byte_count / length:.1f} {unit}"
    return f"{byte_count} B"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _as_json(value: Any) -> object:
    if hasattr(value, "isoformat"):
        return value.isoformat()
    return vars(value) if hasattr(value, "__dataclass_fields__") else str(value)
