"""Each row of a CSV file, or of a Markdown table, is a task. Its header names the columns."""

import re
from collections.abc import Iterable

from dalang.automation.imports.readers.records import SETTINGS, Records
from dalang.automation.imports.rows import Parsed, plain
from dalang.automation.imports.vocabulary import field_named
from dalang.core.csv_files import find_header, records
from dalang.core.errors import InvalidInput
from dalang.system.git import name_some

#: What `gh issue list` writes into a pipe has no header.
_GH_LIST = re.compile(r"\d+\t(OPEN|CLOSED)\t")
_GH_HEADER = ["number", "state", "title", "labels", "updated"]
_RULE = re.compile(r"[\s:-]*")


def header_line(text: str) -> int | None:
    """Of a header that names several fields, and so is hardly a line of prose."""
    found = find_header(text, field_named, "title")
    return found[1] if found and sum(map(bool, map(field_named, found[2]))) > 1 else None


def read_table(text: str) -> Parsed:
    if _GH_LIST.match(text):
        lines = enumerate(text.split("\n"), 1)
        return _rows(_GH_HEADER, ((number, line.split("\t")) for number, line in lines), "\t")
    if not (found := find_header(text, field_named, "title")):
        raise InvalidInput(
            "This is neither a checklist (lines such as `- [ ] Fix the login`), a plan with "
            "headings such as `### Task 1: ...`, JSON, nor a CSV file whose header has a column "
            "called title."
        )
    delimiter, line, cells = found
    # A row whose type is "Task" would pass for the header.
    first = {
        field_named(cell.strip('" ')) for cell in text[:10_000].split("\n")[0].split(delimiter)
    }
    if "title" not in first and len(first - {None}) >= max(
        2, sum(map(bool, map(field_named, cells)))
    ):
        raise InvalidInput("The header in line 1 has no column called title or summary.")
    below = (each for each in records(text, delimiter) if each[0] >= line)
    _, header = next(below, (line, [""]))
    single = [plain(typed) for typed in header if field_named(typed) in ("title", *SETTINGS)]
    if twice := next((typed for typed in dict.fromkeys(single) if single.count(typed) > 1), None):
        raise InvalidInput(f"Line {line} has the column {twice[:60]!r} twice. Remove one.")
    return _rows(header, below, delimiter)


def _rows(header: list[str], below: Iterable[tuple[int, list[str]]], delimiter: str) -> Parsed:
    reader, rows, prose = Records(), [], []
    is_markdown = delimiter == "|" and not header[0].strip()
    for number, cells in below:
        if not cells or _RULE.fullmatch("".join(cells)) or cells == header:
            continue
        if is_markdown and cells[0].strip():
            prose.append(str(number))
            continue
        row = reader.row(number, zip(header, cells, strict=False))
        if "".join(cells[len(header) :]).strip():
            row.problem = f"It has more cells than the header. Quote text that holds {delimiter!r}."
        rows.append(row)
    notes = [f"Text outside the table is left out (line {name_some(prose)})."] if prose else []
    if reader.left_out:
        notes.append(f"These columns are left out: {name_some(list(reader.left_out), 30)}.")
    return Parsed(rows, notes)
