"""Each outermost `- [ ]` is a task. What is indented beneath it is its text.

Boxes with numbers, or in phases, are a plan, as spec-kit, Kiro and OpenSpec write them: each waits
for the one before, but for neighbours that are marked as parallel.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from dalang.automation.imports import vocabulary
from dalang.automation.imports.readers.outline import Block, Outline, read_marks, says_done
from dalang.automation.imports.readers.plans import Plan, named_dependencies
from dalang.automation.imports.rows import Parsed, Row
from dalang.system.git import name_some
from dalang.work.tasks.api import MOST_NEEDED

_SETTING = re.compile(r"(?:[-*+]\s+)?([A-Za-z*_ -]{2,30}):\**\s*(\S.*)")
#: "Notes: ..." or "Status: ..." under an item is more likely prose than a field.
_SETTABLE = {"priority", "flow", "agent", "model", "done_when", "constraints"}
_NUMBER = re.compile(
    r"[*_~`\[]*(?:Task (\d+(?:\.\d+)*)|(T-?\d+[a-z]?(?:\.\d+)*)|(\d+(?:\.\d+)+[a-z]?|\d+(?=[.)])))"
    r"[*_`\].:)]*\s+"
)
_PARALLEL = re.compile(r"\[P\]|\(P\)")
_TAGS = re.compile(r"\A(\s*\[(P|US\d+)\])+|\(P\)|\s*\((depends on|after) [^()]*\)", re.I)
_PLAN_HEADING = re.compile(r"\W*((Phase|Stage|Step|Wave) \d|Implementation (Tasks|Plan)$)", re.I)
_OWN_ORDER = re.compile(r"^[ \t]+(?:[-*+] )?after:", re.I | re.M)
_NO_TASKS = re.compile(
    r"(acceptance|success|exit) criteria|definition of done|validation checklist"
    r"|(automated|manual) verification"
)


@dataclass
class Section:
    #: Its own, and those above it.
    headings: list[Block]
    boxes: list[tuple[Block, list[Block]]] = field(default_factory=list)
    prose: list[Block] = field(default_factory=list)

    @property
    def titles(self) -> list[str]:
        return [each.title[:300] for each in self.headings if each.level > 1]


def number_of(box: Block) -> str | None:
    return found[found.lastindex or 0] if (found := _NUMBER.match(box.title)) else None


def task_boxes(sections: list[Section]) -> list[Block]:
    return [box for each in sections if _has_tasks(each) for box, _ in each.boxes]


def is_plan(outline: Outline, boxes: list[Block]) -> bool:
    # Whoever writes `after:` has said all that there is to say about the order.
    has_own_order = _OWN_ORDER.search("\n".join(outline.lines))
    names = [each.title for each in outline.of("heading") if _PLAN_HEADING.match(each.title)]
    is_numbered = 2 * sum(map(bool, map(number_of, boxes))) > len(boxes)
    return bool(boxes and (is_numbered or names) and not has_own_order)


def read_checklist(outline: Outline, sections: list[Section]) -> Parsed:
    rows: list[Row] = []
    left_out: list[Block] = []
    for section in sections:
        left_out += section.prose
        for box, detail in section.boxes:
            rows.append(row := _row(outline, section, box, detail))
            row.text += [f"Listed under: {' / '.join(section.titles)}"] if section.titles else []
            if box.mark in ("-", "~") and not row.skip:
                row.give_up(f"[{box.mark}]")
    return Parsed(rows, _notes(left_out))


def read_plan(outline: Outline, sections: list[Section]) -> Parsed:
    start = next(section for section in sections if section.boxes)
    plan = Plan(outline, (start.headings[-1] if start.titles else start.boxes[0][0]).first)
    rows: list[Row] = []
    left_out: list[Block] = []
    # Text under a heading that has boxes somewhere beneath it goes into their tasks.
    used = {heading.first for section in sections if section.boxes for heading in section.headings}
    numbers = {number_of(box) for box in outline.of("box")}
    above: dict[int, str] = {}
    for section in sections[sections.index(start) :]:
        prose = [outline.text(each.first, each.end) for each in section.prose if section.titles]
        if section.headings:
            above[section.headings[-1].first] = "\n".join(prose)
        if not section.boxes:
            left_out += [] if section.headings[-1].first in used else section.prose
        context = plan.context(
            section.titles, [above.get(heading.first, "") for heading in section.headings]
        )
        side_by_side = 0
        for box, detail in section.boxes:
            row, number = _row(outline, section, box, detail), number_of(box)
            is_parallel = bool(_PARALLEL.search(box.title))
            goes_beside = is_parallel and 0 < side_by_side < MOST_NEEDED
            side_by_side = side_by_side + 1 if goes_beside else int(is_parallel)
            row.stage = rows[-1].stage if goes_beside else len(rows)
            row.blocked_by, row.after = row.after + named_dependencies(box.title), []
            if number:
                row.keys.append(number.removesuffix(".0"))
                parent = number.rpartition(".")[0]
                row.parents = [parent] if {parent, f"{parent}.0"} & numbers else []
                row.is_epic = bool({f"{number.removesuffix('.0')}.1"} & numbers)
            plan.word(row, number, _TAGS.sub("", _NUMBER.sub("", box.title, 1)), context)
            rows.append(row)
    return Parsed(rows, plan.notes + _notes(left_out), plan=plan.mention)


def sections_of(outline: Outline) -> list[Section]:
    sections = [Section([])]
    previous = None
    is_alone = False
    for block in outline.blocks:
        section = sections[-1]
        if block.kind == "heading":
            higher = [each for each in section.headings if each.level < block.level]
            sections.append(Section([*higher, block]))
        elif block.kind == "box":
            section.boxes.append((block, []))
            is_alone = previous != "box"
        elif section.boxes and is_alone and (block.kind == "text" or section.boxes[-1][1]):
            # Text beneath a box that stands alone is about it, though it is not indented.
            section.boxes[-1][1].append(block)
        else:
            section.prose.append(block)
        previous = block.kind
    return sections


def _has_tasks(section: Section) -> bool:
    return not any(_NO_TASKS.search(vocabulary.words(title)) for title in section.titles)


def _row(outline: Outline, section: Section, box: Block, detail: list[Block]) -> Row:
    row = Row(box.first + 1, box.title)
    own = "\n".join(_read_fields(row, outline.text(box.first + 1, box.end))).strip()
    row.text = [own, outline.text(detail[0].first, detail[-1].end) if detail else ""]
    if box.is_ticked or any(map(says_done, section.titles)):
        row.finish()
    elif box.mark or box.is_optional:
        row.notes.append(
            "It is optional." if box.is_optional else f"[{box.mark}] is taken as open."
        )
    if heading := next(filter(vocabulary.is_only_given_up, section.titles), None):
        row.give_up(heading)
    for title in (*section.titles, box.title):
        read_marks(row, title)
    if not row.skip and not _has_tasks(section) and not number_of(box):
        row.skip = f"It is a condition under {section.titles[-1][:60]!r}, and no task."
    return row


def _read_fields(row: Row, text: str) -> Iterator[str]:
    """Yields the lines that set nothing."""
    in_code = False
    for line in text.split("\n"):
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        setting = None if in_code else _SETTING.fullmatch(line)
        name = setting and vocabulary.field_named(setting[1])
        if not setting or not name:
            yield line
        elif name in ("after", "blocked_by"):
            row.after.append(setting[2].removesuffix("_") if "_" in setting[1] else setting[2])
        elif name == "key":
            row.keys.append(setting[2])
        elif name in ("done_when", "constraints") and name in row.settings:
            row.settings[name] += f"\n{setting[2]}"
        elif name in _SETTABLE and name not in row.settings:
            row.settings[name] = setting[2]
        else:
            if name == "status":
                vocabulary.apply_status(row, setting[2].partition(" because")[0][:20])
            yield line


def _notes(left_out: list[Block]) -> list[str]:
    lines = [str(block.first + 1) for block in left_out]
    return [f"Text that belongs to no [ ] is left out (line {name_some(lines)})."] if lines else []
