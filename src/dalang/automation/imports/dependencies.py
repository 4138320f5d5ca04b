"""Which tasks each new one comes after."""

import heapq
import re
from collections import defaultdict
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from dalang.automation.imports.readers.records import TRACKER_KEY
from dalang.automation.imports.relations import ancestors, reference
from dalang.automation.imports.rows import Row
from dalang.system.git import name_some
from dalang.work.tasks.api import MOST_NEEDED

_NO_NAME = ("", "-", "none", "n/a", "[]")


@dataclass
class Order:
    #: Each after those that it waits for.
    rows: list[Row] = field(default_factory=list)
    #: Rows, and the ids of tasks that the project already has.
    after: dict[Row, list[Row | str]] = field(default_factory=dict)


class _Names:
    """A row is named by its id or title, else by its place; a project's task by its id or title."""

    def __init__(self, rows: list[Row], existing: dict[str, str]) -> None:
        self._existing = existing
        self._rows: defaultdict[tuple[str, str], list[Row]] = defaultdict(list)
        has_keys = any(row.keys for row in rows)
        for place, row in enumerate(rows, 1):
            keys = row.keys if has_keys else [str(place)]
            for name in {*map(reference, keys), reference(row.title)} - {""}:
                self._rows[row.scope, name].append(row)

    def find(self, row: Row, typed: list[str], must_exist: bool) -> list[Row | str]:
        found: list[Row | str] = []
        missing = []
        names = (name for text in typed for name in self._split(row, text, [r"[;\n|]", ",", r"\s"]))
        for name in (name for name in dict.fromkeys(names) if name not in _NO_NAME):
            if len(rows := self._rows.get((row.scope, name), [])) > 1 and must_exist:
                lines = " and ".join(str(each.line) for each in rows[:2])
                row.problem = f"It comes after {name[:60]!r}, which could be line {lines}."
            elif rows or name in self._existing:
                found += rows[:MOST_NEEDED] or [self._existing[name]]
            elif must_exist and not TRACKER_KEY.fullmatch(name):
                row.problem = f"It comes after {name[:60]!r}, which is no task's id or title."
            else:
                missing.append(name.upper() if TRACKER_KEY.fullmatch(name) else name)
        if missing:
            row.notes.append(
                f"It will not wait for {name_some(missing)}: the file has no such task."
            )
        return found

    def _split(self, row: Row, text: str, separators: list[str]) -> list[str]:
        if self._has(row, whole := reference(text)) or not separators:
            return [whole]
        parts = filter(str.strip, re.split(separators[0], text))
        found = [name for part in parts for name in self._split(row, part, separators[1:])]
        is_better = len(separators) > 1 or all(self._has(row, name) for name in found)
        return found if is_better else [whole]

    def _has(self, row: Row, name: str) -> bool:
        return (row.scope, name) in self._rows or name in self._existing


def in_order(rows: list[Row], tasks: set[Row], existing: dict[str, str]) -> Order:
    """`tasks` are the rows that are, or will be, tasks. A fault becomes its row's `problem`."""
    stated = _stated(rows, tasks, _Names(rows, existing))
    place = {row: at for at, row in enumerate(rows)}
    for row in rows:  # what is left of a parent is done after its children
        if row.parent:
            place[row.parent] = max(place[row.parent], place[row])
    rank = {row: (place[row], -len(ancestors(row)), at) for at, row in enumerate(rows)}
    sorter = TopologicalSorter(
        {row: [each for each in after if isinstance(each, Row)] for row, after in stated.items()}
    )
    try:
        sorter.prepare()
    except CycleError as error:
        circle: list[Row] = error.args[1]
        lines = " → ".join(str(row.line) for row in circle[:20])
        for row in circle:
            row.problem = f"These wait for each other in a circle: {lines}."
        return Order()
    order, implied, done = Order(), _implied(rows, tasks), set()
    ready: list[tuple[int, int, int]] = []
    while sorter.is_active():
        for row in sorter.get_ready():
            heapq.heappush(ready, rank[row])
        row = rows[heapq.heappop(ready)[2]]
        # An order that the file only implies gives way to one that it states.
        after = dict.fromkeys([*stated[row], *(each for each in implied[row] if each in done)])
        if len(after) > MOST_NEEDED:
            row.problem = f"A task can come after {MOST_NEEDED} others at most."
        order.rows.append(row)
        order.after[row] = list(after)[:MOST_NEEDED]
        done.add(row)
        sorter.done(row)
    return order


def _stated(rows: list[Row], tasks: set[Row], names: _Names) -> dict[Row, list[Row | str]]:
    """The tasks in a group stand for it, and a task for its steps, at either end of a link."""
    stands_for = defaultdict(list, {row: [row] for row in tasks})
    for row in rows:
        if row.is_folded and row.parent in tasks:
            stands_for[row] = [row.parent]
        for group in ancestors(row) if row in tasks else ():
            if group.is_epic and group not in tasks:
                stands_for[group].append(row)
    stated: dict[Row, dict[Row | str, None]] = {row: {} for row in rows if row in tasks}
    for row in (row for row in rows if stands_for[row]):
        waiting, after = set(stands_for[row]), dict[Row | str, None]()
        for each in names.find(row, row.after, True) + names.find(row, row.blocked_by, False):
            if isinstance(each, str) or (each is row and row in tasks):
                after[each] = None
            elif each.is_given_up:
                row.notes.append(f"It was to wait for {each.title[:60]!r}, which was given up.")
            else:
                after |= {t: None for t in stands_for[each][: MOST_NEEDED + 1] if t not in waiting}
        for task in waiting:
            stated[task] |= dict.fromkeys(list(after)[: MOST_NEEDED + 1])
    return {row: list(after) for row, after in stated.items()}


def _implied(rows: list[Row], tasks: set[Row]) -> defaultdict[Row, list[Row]]:
    implied: defaultdict[Row, list[Row]] = defaultdict(list)
    before: list[Row] = []
    stage: list[Row] = []
    for row in (row for row in rows if row in tasks):
        if row.parent:
            implied[row.parent].append(row)
        if row.stage is None:  # it says itself what it waits for, and the next waits for it too
            stage.append(row)
            continue
        if not stage or stage[-1].stage != row.stage:
            before, stage = stage, []
        implied[row] += before
        stage.append(row)
    return implied
