"""A plan with a heading for each task, as superpowers and BMAD write them. Boxes are its steps."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from dalang.automation.imports import vocabulary
from dalang.automation.imports.readers.outline import Block, Outline, read_marks
from dalang.automation.imports.readers.plans import Plan, named_dependencies
from dalang.automation.imports.readers.records import Records
from dalang.automation.imports.rows import Parsed, Row

_LEAD = r"[^\w\[]*(?:\[[ xX]\]\s*)?[*~]*"
_NUMBERED = r"\d+(?:[a-z]?\.\d+)*[a-z]?|[A-Z]\d*(?:\.\d+)*"
#: The first of these that a file has marks its tasks. The last two only where it has no other.
_TASK = re.compile(
    rf"{_LEAD}(?:(?:Task|TASK|Story|Ticket|Issue)[ #-]+({_NUMBERED})|((?:T|US)-?\d+))\b(.*)"
)
_PHASE = re.compile(rf"{_LEAD}(?:Phase|Milestone) ({_NUMBERED})()\b(.*)")
_STEP = re.compile(rf"{_LEAD}Step ({_NUMBERED})()\b(.*)")
_GROUP = re.compile(r"\W*(Chunk|Phase|Part|Epic|Milestone|Wave|Stage|Sprint|Batch) \w", re.I)
_FIELD = re.compile(r"^[-*#> \t]*([A-Za-z ]{2,20})\**:\**[ \t]*(\S.*)", re.M)
_GSD_TASK = re.compile(r"\s*<task[ >]")


@dataclass
class _Start:
    line: int
    heading: str
    number: str
    title: str


def read_sections(outline: Outline, has_other_tasks: bool) -> Parsed | None:
    if single := _single_task(outline):
        return single
    starts = _starts(outline, _TASK) or _tagged_starts(outline)
    if not starts and not has_other_tasks:
        starts = _starts(outline, _PHASE) or _starts(outline, _STEP)
    if not starts:
        return None
    lines = {start.line for start in starts}
    groups = [h for h in outline.of("heading") if _GROUP.match(h.title) and h.first not in lines]
    edges = sorted([*lines, *(group.first for group in groups), len(outline.lines)])
    ends = dict(pairwise(edges))
    plan, rows = Plan(outline, edges[0]), []
    by_line: dict[int, Block | _Start] = {g.first: g for g in groups} | {s.line: s for s in starts}
    group, context, loose = "", plan.context([], []), None
    for line in edges[:-1]:
        text, here = outline.text(line + 1, ends[line]).removesuffix("---").strip(), by_line[line]
        if isinstance(here, Block):
            if loose:  # the group before had no task, so its text would be lost
                plan.notes.append(f"Line {loose} heads no task, so its text is left out.")
            group, context = here.title, plan.context([here.title], [text])
            loose = line + 1 if text else None
            continue
        rows.append(row := _row(here, text, group))
        loose = None
        plan.word(row, here.number, row.title, context)
    if loose:
        plan.notes.append(f"Line {loose} heads no task, so its text is left out.")
    return Parsed(rows, plan.notes[:10], plan=plan.mention)


def _starts(outline: Outline, pattern: re.Pattern[str]) -> list[_Start]:
    def start(line: int, heading: str) -> _Start | None:
        if not (found := pattern.match(heading[:1000])):
            return None
        title = found[3].lstrip(" :.)*~-\u2013—").replace("~~", "") or heading
        return _Start(line, heading, found[1] or found[2], title)

    real = [(h.level, s) for h in outline.of("heading") if (s := start(h.first, h.title))]
    if not real:
        return []
    [(level, _)] = Counter(level for level, _ in real).most_common(1)
    known = {s.line: s for its_level, s in real if its_level == level}
    numbers, starts = {s.number for s in known.values()}, []
    # Plans quote Markdown with fences inside fences, which leaves later headings inside code.
    for line, text in enumerate(outline.lines):
        if line in known:
            starts.append(known[line])
        elif starts and text.startswith(f"{'#' * level} ") and starts[-1].number.isdecimal():
            hidden, due = start(line, text[level + 1 :]), str(int(starts[-1].number) + 1)
            if hidden and hidden.number == due and due not in numbers:
                starts.append(hidden)
    return starts


def _tagged_starts(outline: Outline) -> list[_Start]:
    """GSD writes `<task>`, and its `<name>` on the next line."""
    starts: list[_Start] = []
    for line, text in enumerate(outline.lines[:-1]):
        name = _GSD_TASK.match(text) and re.search(
            "<name>(.*)</name>", outline.lines[line + 1][:1000]
        )
        if name:
            title = re.sub(r"^Task \d+: ", "", name[1])
            starts.append(_Start(line, title, str(len(starts) + 1), title))
    return starts


def _row(start: _Start, text: str, group: str) -> Row:
    row = Row(start.line + 1, start.title, [text], keys=[start.number], stage=start.line)
    boxes = re.findall(r"^[-*+] \[([ xX])\]", text, re.M)
    is_ticked = re.match(r"\W*\[[xX]\]", start.heading) or vocabulary.has_tick(start.heading)
    if is_ticked or (boxes and " " not in boxes):
        row.finish()
    read_marks(row, group)
    read_marks(row, start.heading)
    row.blocked_by = named_dependencies(start.heading)
    # Fields stand above the first code, which may hold lines that look like them.
    for typed, value in _FIELD.findall(text.partition("```")[0]):
        name = vocabulary.field_named(typed)
        if name == "status":
            vocabulary.apply_status(row, value[:20])
        elif name == "priority":
            row.settings.setdefault(name, value)
        elif name in ("after", "blocked_by"):
            named = named_dependencies(f"depends on {value}")
            row.blocked_by += named
            if named or vocabulary.is_nothing(value.partition("(")[0]):
                row.stage = None
    return row


def _single_task(outline: Outline) -> Parsed | None:
    """Taskmaster and Backlog.md keep a file for each task, which begins with its fields."""
    opening = outline.text(0, 30)
    fields = [pair for pair in _FIELD.findall(opening) if vocabulary.field_named(pair[0])]
    names = {vocabulary.field_named(typed) for typed, _ in fields}
    if not opening.startswith(("# Task ID:", "---")) or not {"key", "title", "status"} <= names:
        return None
    row = Records().row(1, [(typed, value.strip("'\"")) for typed, value in fields])
    row.text, row.after = [outline.text(0, len(outline.lines))], []
    return Parsed([row], ["The file is one task, so what it depends on is only in its text."])
