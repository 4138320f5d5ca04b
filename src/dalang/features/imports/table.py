"""Each row of a CSV file is a task. Its header names the columns."""

from dalang.core.csv_files import find_header, records
from dalang.core.errors import InvalidInput
from dalang.features.imports.rows import Parsed, Row, field_named, plain

_FINISHED = {"done", "closed", "complete", "completed", "resolved", "cancelled", "x", "yes", "true"}


def read_table(text: str) -> Parsed:
    if not (found := find_header(text, field_named, "title")):
        raise InvalidInput(
            "This is neither a checklist (lines such as `- [ ] Fix the login`) nor a CSV file "
            "whose header has a column called title."
        )
    delimiter, line, header = found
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
    for number, cells in records(text, delimiter):
        if number <= line or not "".join(cells).strip() or cells == header:
            continue
        fields = {name: cells[at].strip() for name, at in columns.items() if at < len(cells)}
        row = Row(number, fields, is_done=plain(fields.pop("status", "")) in _FINISHED)
        if "".join(cells[len(header) :]).strip():
            row.problem = f"It has more cells than the header. Quote text that holds {delimiter!r}."
        rows.append(row)
    left_out = f"These columns are left out: {', '.join(ignored[:20])}."
    return Parsed(rows, [left_out] if ignored else [])
