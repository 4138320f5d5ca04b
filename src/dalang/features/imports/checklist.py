"""Each outermost `- [ ]` is a task. What is indented beneath it is its text."""

import re
import textwrap
from collections.abc import Iterator

from dalang.core.errors import TooLarge
from dalang.features.imports.rows import Parsed, Row, field_named

_BOX = re.compile(r"\[\s*([xX✓✔]?)\s*\](?![(\[])\s*(.*)")
_SETTING = re.compile(r"(?:[-*+]\s+)?([A-Za-z*_ -]{2,30}):\**\s*(\S.*)")
#: "Notes: ..." or "Status: ..." under an item is more likely prose than a field.
_SETTABLE = {"key", "after", "priority", "flow", "agent", "model", "done_when", "constraints"}


def is_checklist(text: str) -> bool:
    return re.search(r"^[ \t>]*(?:[-*+]|\d+[.)])[ \t]+\[[ xX]?\]", text, re.MULTILINE) is not None


def read_checklist(text: str) -> Parsed:
    from markdown_it import MarkdownIt

    from dalang.features.markdown.budget import OverBudget, budget_plugin

    lines, rows, plain_items, covered = text.split("\n"), [], [], 0
    try:
        tokens = MarkdownIt().use(budget_plugin).disable("inline").parse(text)
    except OverBudget:
        raise TooLarge("The file has too many items and paragraphs to read. Split it.") from None
    for at, token in enumerate(tokens):
        if token.type != "list_item_open" or not token.map or token.map[0] < covered:
            continue
        first, end = token.map
        opening = tokens[at + 2].content if tokens[at + 1].type == "paragraph_open" else ""
        if box := _BOX.match(opening):
            fields = {"title": box[2]} | dict(_fields(lines[first + 1 : end]))
            rows.append(Row(first + 1, fields, is_done=bool(box[1])))
            covered = end
        else:
            plain_items.append(str(first + 1))
    left_out = f"List items with no [ ] are left out (line {', '.join(plain_items[:10])})."
    return Parsed(rows, [left_out] if plain_items else [])


def _fields(lines: list[str]) -> Iterator[tuple[str, str]]:
    prose, in_code = [], False
    for line in textwrap.dedent("\n".join(lines)).split("\n"):
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        setting = None if in_code else _SETTING.fullmatch(line.rstrip())
        if setting and (name := field_named(setting[1])) and name in _SETTABLE:
            yield name, setting[2]
        else:
            prose.append(line.rstrip())
    yield "body", "\n".join(prose).strip()
