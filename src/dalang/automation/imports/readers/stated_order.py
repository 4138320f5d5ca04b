"""The order that a Markdown file states apart from its tasks: in a table, or in sentences."""

import re

from dalang.automation.imports import vocabulary
from dalang.automation.imports.readers.outline import Outline
from dalang.automation.imports.readers.plans import named_dependencies
from dalang.automation.imports.relations import reference
from dalang.automation.imports.rows import Parsed, Row
from dalang.system.git import name_some

_SENTENCE = re.compile(r"(.{1,200}?) (?:depends on|is blocked by|comes after) (.+)", re.I)
_NUMBER = re.compile(r"(?:Task |Story |#)?((?:T-?)?\d+(?:\.\d+)*[a-z]?)\b", re.I)
_ORDER_COLUMN = re.compile(r"order|wave|sequence|prerequisites?|requires", re.I)
_ORDER_WORDS = re.compile(r"\b(before|after|first|then|last|order|depends?)\b|→|->", re.I)
_DECORATION = " \t-*_`\"'“”.:"


def read_stated_order(outline: Outline, parsed: Parsed) -> Parsed:
    named = {reference(name): row for row in parsed.rows for name in (row.title, *row.keys)}

    def row_named(words: str) -> Row | None:
        number = _NUMBER.match(words := words.strip(_DECORATION))
        return named.get(reference(words)) or (named.get(reference(number[1])) if number else None)

    def wait_for(row: Row, words: str) -> None:
        names = [words] if row_named(words) and not _NUMBER.match(words) else []
        names = names or named_dependencies(f"depends on {words}") or re.split(",| and ", words)
        row.blocked_by += [name.strip(_DECORATION) for name in names]

    unread = []
    for block in (each for each in outline.blocks if each.kind in ("text", "item")):
        lines = [line.strip()[:2000] for line in outline.lines[block.first : block.end]]
        if not lines or lines[0].startswith(("```", "~~~")):
            continue
        header, *table = [_cells(line) for line in lines if line.startswith("|")] or [[]]
        fields = [vocabulary.field_named(name) for name in header]
        column = next((at for at, f in enumerate(fields) if f in ("after", "blocked_by")), None)
        is_read = False
        for cells in table:
            if column is not None and column < len(cells):
                rows = (row_named(cell) for at, cell in enumerate(cells) if at != column)
                if row := next(filter(None, rows), None):
                    is_read = True
                    if not vocabulary.is_nothing(cells[column]):
                        wait_for(row, cells[column])
        for sentence in (part for line in lines for part in re.split(r"[.;] ", line)):
            if (found := _SENTENCE.match(sentence)) and (row := row_named(found[1])):
                is_read = True
                wait_for(row, found[2])
        # A plan's tasks wait for each other anyway, and its prose is full of such words.
        is_about_order = any(map(_ORDER_COLUMN.fullmatch, header)) or (
            not parsed.plan and _ORDER_WORDS.search(" ".join(lines))
        )
        if is_about_order and not is_read:
            unread.append(str(block.first + 1))
    if unread:
        parsed.notes.append(
            f"An order may be meant at line {name_some(unread)}, but cannot be read. To keep it, "
            'write "B depends on A" with the tasks\' numbers or titles.'
        )
    return parsed


def _cells(line: str) -> list[str]:
    return [cell.strip(" *`") for cell in line.strip("|").split("|")]
