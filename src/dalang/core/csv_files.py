"""CSV as spreadsheets save it: any usual delimiter, and perhaps a heading above the header."""

import csv
import io
from collections.abc import Callable, Iterator

from dalang.core.errors import InvalidInput

_DELIMITERS = ",;\t|"
_MOST_ROWS_ABOVE = 20


def find_header(
    text: str, field_named: Callable[[str], str | None], required: str
) -> tuple[str, int, list[str]] | None:
    """The delimiter, line and cells that name the most fields, the required one among them."""
    found = []
    for number, line in enumerate(text.split("\n", _MOST_ROWS_ABOVE)[:_MOST_ROWS_ABOVE], 1):
        for delimiter in _DELIMITERS:
            cells = next(
                csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), []
            )
            if required in (names := set(filter(None, map(field_named, cells)))):
                found.append((len(names), -number, delimiter, cells))
    if not found:
        return None
    _, above, delimiter, cells = max(found, key=lambda each: each[:2])
    return delimiter, -above, cells


def records(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise InvalidInput(f"Line {start} is not valid CSV: {error}. Check its quotes.") from None
