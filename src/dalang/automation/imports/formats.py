"""Tell what kind of file this is, and read it."""

import re

from dalang.automation.imports.readers import checklist, json_files, table
from dalang.automation.imports.readers.outline import read_outline
from dalang.automation.imports.readers.sections import read_sections
from dalang.automation.imports.readers.stated_order import read_stated_order
from dalang.automation.imports.relations import relate
from dalang.automation.imports.rows import Parsed, check_count
from dalang.core.errors import InvalidInput, TooLarge

MOST_TASKS = 2000
#: What comes along when text is copied from a terminal, or from a chat.
_PASTED = re.compile(r"\x1b\[[\d;]*m")
_OUTER_FENCE = re.compile(r"\A\s*```\w*|```\Z")
_MARKDOWN = re.compile(
    r"^[ \t>]*(?:[-*+]|\d+[.)])[ \t]+\[.?\]|^#{1,6} \W*(?:\[.\] )?(?i:task|story|ticket|issue|t-?\d"
    r"|us-?\d|phase|milestone|step)|^<task[ >]|\A---\nid:",
    re.MULTILINE,
)


def read(content: str, file: str | None = None) -> Parsed:
    text = _PASTED.sub("", content).replace("\r", "\n").replace("\xa0", " ")
    if text.lstrip().startswith("```"):
        text = _OUTER_FENCE.sub("", text.rstrip())
    parsed = json_files.read_json(text) if json_files.is_json(text) else _read_text(text)
    if not parsed.rows:
        raise InvalidInput("The file has no tasks.")
    check_count(len(parsed.rows))
    relate(parsed)
    if (count := sum(not row.skip for row in parsed.rows)) > MOST_TASKS:
        raise TooLarge(f"The file has {count:,} open tasks; the limit is {MOST_TASKS:,}.")
    for row in parsed.rows if file and (parsed.plan or parsed.is_json) else ():
        row.origin = row.origin if row.has_own_origin else f"the file {file}"
    return parsed


def _read_text(text: str) -> Parsed:
    # The cells of an export often hold Markdown.
    markdown, header = _MARKDOWN.search(text), table.header_line(text)
    is_export = header and not text.split("\n", header)[header - 1].lstrip().startswith("|")
    if not markdown or (header and is_export and header <= text.count("\n", 0, markdown.start())):
        return table.read_table(text)
    outline = read_outline(text)
    sections = checklist.sections_of(outline)
    boxes = checklist.task_boxes(sections)
    is_plan = checklist.is_plan(outline, boxes)
    # Under a task's heading, boxes are its steps, unless they have ids of their own such as T001.
    has_ids = is_plan and any(str(checklist.number_of(box)).startswith("T") for box in boxes)
    if not has_ids and (plan := read_sections(outline, bool(boxes))):
        return read_stated_order(outline, plan)
    if not outline.of("box"):
        return table.read_table(text)
    read_boxes = checklist.read_plan if is_plan else checklist.read_checklist
    return read_stated_order(outline, read_boxes(outline, sections))
