"""Each row of a CSV file is a task. Its header names the columns."""

import csv
import io
from collections.abc import Iterator

from dalang.core.errors import InvalidInput
from dalang.features.imports.rows import Parsed, Row, field_named, plain

_DELIMITERS = ",;\t|"
#: Spreadsheets often have a heading, or `sep=;`, above the header.
_MOST_ROWS_ABOVE = 20
_FINISHED = {"done", "closed", "complete", "completed", "resolved", "cancelled", "x", "yes", "true"}


def read_table(text: str) -> Parsed:
    delimiter, line, header = _find_header(text)
    columns: dict[str, int] = {}
    ignored = []
    for index, typed in enumerate(header):
        if (name := field_named(typed)) and name not in columns:
            columns[name] = index
        elif name and plain(typed) == plain(header[columns[name]]):
            raise InvalidInput(f"Line {line} has the column {typed[:60]!r} twice. Remove one.")
        elif typed.strip():
            ignored.append(typed.strip()[:60])
    rows = []
    for number, cells in _records(text, delimiter):
        if number <= line or not "".join(cells).strip() or cells == header:
            continue
        fields = {name: cells[at].strip() for name, at in columns.items() if at < len(cells)}
        row = Row(number, fields, is_done=plain(fields.pop("status", "")) in _FINISHED)
        if "".join(cells[len(header) :]).strip():
            row.problem = f"It has more cells than the header. Quote text that holds {delimiter!r}."
        rows.append(row)
    left_out = f"These columns are left out: {', '.join(ignored[:20])}."
    return Parsed(rows, [left_out] if ignored else [])


def _find_header(text: str) -> tuple[str, int, list[str]]:
    """The line, and the delimiter, that name the most columns, a title among them."""
    found = []
    for number, line in enumerate(text.split("\n", _MOST_ROWS_ABOVE)[:_MOST_ROWS_ABOVE], 1):
        for delimiter in _DELIMITERS:
            cells = next(
                csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), []
            )
            if "title" in (names := set(filter(None, map(field_named, cells)))):
                found.append((len(names), -number, delimiter, cells))
    if not found:
        raise InvalidInput(
            "This is neither a checklist (lines such as `- [ ] Fix the login`) nor a CSV file "
            "whose header has a column called title."
        )
    _, above, delimiter, cells = max(found, key=lambda each: each[:2])
    return delimiter, -above, cells


def _records(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise InvalidInput(f"Line {start} is not valid CSV: {error}. Check its quotes.") from None
