"""Finding tasks by any part of a word, through a trigram index that follows every write."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapper

from dalang.core.tables import unindexed
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.runs.conversation.api import said_in
from dalang.runs.runs.api import Run
from dalang.work.tasks.models import Task

#: An FTS5 table, made by a migration. It holds each task's id, text and changed paths, case-folded.
_TEXTS = sa.table("fts_tasks", sa.column("rowid"), sa.column("text"))
_SHORTEST_INDEXED = 3
#: Matches past the page's start. Counting all of a common word's would cost most of the search.
MOST_COUNTED = 2000


def page_of(
    uow: UnitOfWork, ids: sa.Select[str], typed: str, paging: Paging, *, conversations: bool
) -> Page[str]:
    """Those of `ids` that have all the words, the last added first; then those that said them."""
    queries = [_by_text(ids, typed)]
    if conversations:
        said = sa.select(Run.task_id).where(said_in(Run.id, typed))
        queries.append(ids.where(Task.id.in_(said)))
    found: dict[str, None] = {}
    for query in queries:
        if len(found) < (most := paging.offset + MOST_COUNTED):
            found |= dict.fromkeys(uow.session.connection().scalars(query.limit(most)))
    return Page(list(found)[paging.offset : paging.offset + paging.limit], min(len(found), most))


def _by_text(ids: sa.Select[str], typed: str) -> sa.Select[str]:
    words = set(typed.casefold().split())
    indexed = {word for word in words if len(word) >= _SHORTEST_INDEXED}
    query = ids.join(_TEXTS, Task.search_row == unindexed(_TEXTS.c.rowid))
    query = query.where(*(sa.func.instr(_TEXTS.c.text, word) > 0 for word in words - indexed))
    if indexed:
        phrases = ('"' + word.replace('"', '""') + '"' for word in indexed)
        query = query.where(_TEXTS.c.text.match(" ".join(phrases)))
    return query.order_by(None).order_by(_TEXTS.c.rowid.desc())


def _folded(task_id: str, title: str, payload: dict[str, str], paths: str | None = None) -> str:
    return "\n".join([task_id, title, *payload.values(), paths or ""]).casefold()


def _text(task: Task) -> str:
    return _folded(task.id, task.title, task.payload, task.changed_paths)


def index_rows(uow: UnitOfWork, rows: list[dict[str, Any]]) -> None:
    """For tasks that are about to be inserted as plain rows. Each gets its `search_row`."""
    last = uow.session.scalar(sa.select(_TEXTS.c.rowid).order_by(_TEXTS.c.rowid.desc()).limit(1))
    for number, row in enumerate(rows, start=(last or 0) + 1):
        row["search_row"] = number
    texts = [(row["search_row"], _folded(row["id"], row["title"], row["payload"])) for row in rows]
    insert = "INSERT INTO fts_tasks (rowid, text) VALUES (?, ?)"
    uow.session.connection().exec_driver_sql(insert, texts)


@sa.event.listens_for(Task, "before_insert")
def _index(_mapper: Mapper[Task], connection: sa.Connection, task: Task) -> None:
    task.search_row = connection.execute(sa.insert(_TEXTS).values(text=_text(task))).lastrowid


@sa.event.listens_for(Task, "before_update")
def _index_again(_mapper: Mapper[Task], connection: sa.Connection, task: Task) -> None:
    fields = sa.inspect(task).attrs
    if any(fields[name].history.has_changes() for name in ("title", "payload", "changed_paths")):
        row = sa.update(_TEXTS).where(_TEXTS.c.rowid == task.search_row)
        connection.execute(row.values(text=_text(task)))
