"""Settle how a file's rows bear on each other: their order, and their parents."""

import re
from collections import defaultdict
from itertools import takewhile

from dalang.automation.imports.readers.plans import MOST_CONTEXT
from dalang.automation.imports.rows import Parsed, Row, plain

_MOST_DEPTH = 20


def reference(text: str) -> str:
    """Spreadsheets turn 1 into 1.0 or 001, and people write #1 or paste an address."""
    number = re.fullmatch(r"(?:#|\S*/issues/)?(\d+)(\.0+)?", name := plain(text))
    return (number[1].lstrip("0") or "0") if number else name


def relate(parsed: Parsed) -> None:
    rows = parsed.rows
    if all(row.rank for row in rows):  # Jira lists the newest first, and ranks its backlog
        rows.sort(key=lambda row: row.rank.zfill(20) if row.rank.isdecimal() else row.rank)
    named = {(row.scope, reference(row.title)): row for row in rows}
    named |= {(row.scope, reference(key)): row for row in rows for key in row.keys}
    for row in rows:
        found = (named.get((row.scope, reference(name))) for name in row.parents)
        row.parent = next((each for each in found if each and each is not row), None)
        for name in (name for names in row.blocks for name in re.split("[,;]", names)):
            if blocked := named.get((row.scope, reference(name))):
                blocked.blocked_by.append(next(iter(row.keys), row.title))
    children = defaultdict(list)
    for row in rows:
        if not row.skip and any(each.is_given_up for each in ancestors(row)):
            row.give_up("with its parent")
        if row.parent:
            children[row.parent].append(row)
    about = {parent: _about(parent, parsed) for parent in children}
    for parent, own in children.items():
        if parent.is_epic and not parent.skip:
            parent.skip = "It only groups other tasks, which carry its text."
        for child in own:
            if child.is_step and not parent.skip and not parent.is_step:
                _fold(child, parent)
                continue
            child.text.append(about[parent][:MOST_CONTEXT])
            if len(about[parent]) > MOST_CONTEXT:
                child.notes.append(f"It gets {MOST_CONTEXT:,} characters of its parent's text.")
    for row in rows:
        if row.is_epic and not row.skip:
            row.notes.append("It is an epic, and the file names none of its tasks.")


def ancestors(row: Row) -> list[Row]:
    found: list[Row] = []
    while row.parent and len(found) < _MOST_DEPTH:
        found.append(row := row.parent)
    return found


def _about(parent: Row, parsed: Parsed) -> str:
    # In a plan, the child has the same words about the plan.
    own = takewhile(lambda text: not parsed.plan or parsed.plan not in text, parent.text)
    paragraphs = [*own, parent.settings.get("done_when")]
    return f"Part of: {parent.title}\n" + "\n\n".join(filter(None, paragraphs))


def _fold(step: Row, parent: Row) -> None:
    if step.is_given_up:
        return
    text = [] if step.skip else [*step.text, *filter(None, [step.settings.get("done_when")])]
    box = f"- [{'x' if step.skip else ' '}] {step.title}"
    parent.text.append("\n".join([box, *text]).replace("\n", "\n  "))
    if not step.skip:
        step.skip, step.is_folded = f"It is a step in {parent.title[:60]!r}.", True
