"""Which rows the project already has, so that importing again adds only what is new."""

import re
from collections import defaultdict
from dataclasses import dataclass

import sqlalchemy as sa

from dalang.automation.imports.rows import Parsed, Row, plain
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.tasks.api import Stage, Task

#: Begins the last line of a task's text, before its issue's key or address, or its file.
ORIGIN = "Imported from "
_ORIGIN = re.compile(rf"^{ORIGIN}(.+)\Z", re.M)


@dataclass
class _Known:
    id: str
    texts: list[str]
    origin: str | None


class Earlier:
    def __init__(self, uow: UnitOfWork, project_id: str, parsed: Parsed) -> None:
        self._plan = parsed.plan
        #: Of the tasks that are not cancelled, by id.
        self.titles: dict[str, str] = {}
        self._by_title: defaultdict[str, list[_Known]] = defaultdict(list)
        self._by_origin: dict[str | None, str] = {}
        needs_text = parsed.plan or any(row.origin for row in parsed.rows)
        query = (
            sa.select(Task.id, Task.title, Task.stage, Task.payload if needs_text else sa.null())
            .where(Task.project_id == project_id, Task.deleted_at.is_(None))
            .order_by(Task.stage == Stage.CANCELLED)
        )
        for task_id, title, stage, payload in uow.session.execute(query):
            texts = list((payload or {}).values())
            origin = next((found[1] for found in map(_ORIGIN.search, texts) if found), None)
            self._by_title[plain(title)].append(_Known(task_id, texts, origin))
            self._by_origin.setdefault(origin, task_id)
            if stage != Stage.CANCELLED:
                self.titles[task_id] = title

    def task_of(self, row: Row, title: str) -> str | None:
        if row.has_own_origin and row.origin in self._by_origin:
            return self._by_origin[row.origin]  # it may have been renamed
        for task in self._by_title.get(plain(title), ()):
            is_elsewhere = task.origin and row.origin and task.origin != row.origin
            if not is_elsewhere and (not self._plan or any(self._plan in t for t in task.texts)):
                return task.id
        return None
