"""Check a file's rows, show what they would become, and add them all or none."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import timedelta
from graphlib import CycleError, TopologicalSorter

import sqlalchemy as sa
from pydantic import ValidationError

from dalang.core.actors import Actor, Capability
from dalang.core.errors import DalangError, InvalidInput, TooLarge
from dalang.core.unit_of_work import UnitOfWork
from dalang.core.validation import describe
from dalang.features.imports.checklist import is_checklist, read_checklist
from dalang.features.imports.rows import Parsed, Row, field_named, plain
from dalang.features.imports.schemas import ImportedRow, ImportOut
from dalang.features.imports.table import read_table
from dalang.features.projects.service import get_project
from dalang.features.tasks.models import Stage, Task
from dalang.features.tasks.schemas import NewTask
from dalang.features.tasks.service import create_task, draft_task

MOST_ROWS = 2000
MOST_LINES = 100_000
_MOST_AFTER = 200
#: What comes along when text is copied from a terminal, or from a chat.
_PASTED = re.compile(r"\x1b\[[\d;]*m")
_OUTER_FENCE = re.compile(r"\A\s*```\w*|```\Z")
_SYNONYMS = {
    "priority": {
        **dict.fromkeys(("p0", "highest", "critical", "blocker"), "urgent"),
        "p1": "high",
        "p2": "medium",
        "normal": "medium",
        "p3": "low",
        "lowest": "low",
    },
    "flow": {"task": "quick", "chore": "quick", "story": "feature", "defect": "bug"},
}


@dataclass(eq=False)
class _Entry:
    row: Row
    shown: ImportedRow
    new: NewTask | None = None
    after: list["_Entry"] = field(default_factory=list)
    #: Tasks that the project already has.
    after_ids: list[str] = field(default_factory=list)

    def refuse(self, why: str) -> None:
        self.shown.action, self.shown.note = "refuse", why


def parse(content: str) -> Parsed:
    text = _PASTED.sub("", content).replace("\r", "\n").replace("\xa0", " ")
    if (lines := text.count("\n")) > MOST_LINES:
        raise TooLarge(f"The file has {lines:,} lines; the limit is {MOST_LINES:,}. Split it.")
    if text.lstrip().startswith("```"):
        text = _OUTER_FENCE.sub("", text.rstrip())
    has_header = (
        sum(map(bool, map(field_named, re.split(r"[,;\t]", text[:500].split("\n")[0])))) > 1
    )
    parsed = read_checklist(text) if is_checklist(text) and not has_header else read_table(text)
    if not parsed.rows:
        raise InvalidInput("The file has no tasks.")
    if len(parsed.rows) > MOST_ROWS:
        raise TooLarge(f"The file has {len(parsed.rows):,} tasks; the limit is {MOST_ROWS:,}.")
    return parsed


def import_tasks(
    uow: UnitOfWork, actor: Actor, project: str, parsed: Parsed, preview: bool
) -> ImportOut:
    """A title that the project already has is skipped, so importing again adds only what is new."""
    actor.require(Capability.TASKS_READ, Capability.TASKS_WRITE)
    project_id = get_project(uow, project).id
    kept = (Task.project_id == project_id, Task.deleted_at.is_(None), Task.stage != Stage.CANCELLED)
    titles = {
        row.id: row.title
        for row in uow.session.execute(sa.select(Task.id, Task.title).where(*kept))
    }
    known = {plain(title): task_id for task_id, title in titles.items()}
    entries = [_entry(uow, actor, project_id, row, known) for row in parsed.rows]
    _link(entries, known | {task_id: task_id for task_id in titles}, titles)
    ordered = _in_order(entries)
    rows = [entry.shown for entry in entries]
    if preview:
        return ImportOut(rows=rows, notes=parsed.notes, added=0)
    if refused := [f"Line {row.line}: {row.note}" for row in rows if row.action == "refuse"]:
        raise InvalidInput(f"Nothing was added. {' '.join(refused[:5])}")
    for entry in ordered:
        if entry.new:
            after = [*entry.after_ids, *filter(None, (each.shown.task_id for each in entry.after))]
            task = create_task(uow, actor, entry.new.model_copy(update={"after": after}))
            # Autopilot takes the oldest first, which is then the file's order.
            task.created_at += timedelta(microseconds=entry.row.line)
            entry.shown.task_id = task.id
    return ImportOut(rows=rows, notes=parsed.notes, added=sum(row.action == "add" for row in rows))


def _entry(
    uow: UnitOfWork, actor: Actor, project_id: str, row: Row, known: dict[str, str]
) -> _Entry:
    fields = {name: value for name, value in row.fields.items() if value}
    title = " ".join(fields.get("title", "").split())
    entry = _Entry(row, ImportedRow(line=row.line, title=title[:1000], action="add"))
    if row.problem or not title:
        entry.refuse(row.problem or "It has no title.")
    elif row.is_done or plain(title) in known:
        entry.shown.action, entry.shown.task_id = "skip", known.get(plain(title))
        entry.shown.note = "It is done." if row.is_done else "The project already has it."
    else:
        try:
            entry.new = _new_task(project_id, fields)
            draft = draft_task(uow, actor, entry.new)
        except ValidationError as error:
            entry.refuse(describe(error.errors()))
        except DalangError as error:
            entry.refuse(error.message)
        else:
            shown = entry.shown
            shown.body, shown.flow = draft.body[:2000], draft.flow
            shown.priority, shown.agent = draft.priority, draft.agent
    return entry


def _new_task(project_id: str, fields: dict[str, str]) -> NewTask:
    given: dict[str, object] = {"project": project_id}
    given |= {
        name: fields[name] for name in fields.keys() & NewTask.model_fields.keys() - {"after"}
    }
    for name in fields.keys() & _SYNONYMS.keys():
        given[name] = _SYNONYMS[name].get(plain(fields[name]), fields[name])
    if payload := {name: fields[name] for name in fields.keys() & {"done_when", "constraints"}}:
        given["payload"] = payload
    return NewTask.model_validate(given)


def _link(entries: list[_Entry], known: dict[str, str], titles: dict[str, str]) -> None:
    """`after` names a row by its id or title, else by its place; or a task of the project."""
    named: defaultdict[str, list[_Entry]] = defaultdict(list)
    has_keys = any(entry.row.fields.get("key") for entry in entries)
    for place, entry in enumerate(entries, 1):
        key = entry.row.fields.get("key", "") if has_keys else str(place)
        for name in {_reference(key), _reference(entry.shown.title)} - {""}:
            named[name].append(entry)

    def split(text: str, separators: list[str]) -> list[str]:
        if (whole := _reference(text)) in named or whole in known or not separators:
            return [whole]
        parts = re.split(separators[0], text)
        found = [name for part in parts if part.strip() for name in split(part, separators[1:])]
        is_better = len(separators) > 1 or all(name in named or name in known for name in found)
        return found if is_better else [whole]

    for entry in (entry for entry in entries if entry.new):
        names = dict.fromkeys(split(entry.row.fields.get("after", ""), [r"[;\n|]", ",", r"\s"]))
        for name in (name for name in names if name not in ("", "-", "none", "n/a")):
            if len(named.get(name, ())) > 1:
                lines = " and ".join(str(each.row.line) for each in named[name][:2])
                entry.refuse(f"It comes after {name[:60]!r}, which could be line {lines}.")
            elif name in named:
                entry.after.append(named[name][0])
                entry.shown.after.append(named[name][0].shown.title)
            elif name in known:
                entry.after_ids.append(known[name])
                entry.shown.after.append(titles[known[name]])
            else:
                entry.refuse(f"It comes after {name[:60]!r}, which is no task's id or title.")
        if len(names) > _MOST_AFTER:
            entry.refuse(f"A task can come after {_MOST_AFTER} others at most.")


def _reference(text: str) -> str:
    """Spreadsheets turn 1 into 1.0 or 001, and people write #1."""
    number = re.fullmatch(r"#?(\d+)(\.0+)?", name := plain(text))
    return (number[1].lstrip("0") or "0") if number else name


def _in_order(entries: list[_Entry]) -> list[_Entry]:
    try:
        return list(TopologicalSorter({entry: entry.after for entry in entries}).static_order())
    except CycleError as error:
        circle: list[_Entry] = error.args[1]
        lines = " → ".join(str(entry.row.line) for entry in circle[:20])
        for entry in circle:
            entry.refuse(f"These lines wait for each other in a circle: {lines}.")
        return []
