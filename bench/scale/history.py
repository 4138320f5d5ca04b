"""A long past for a home, made by copying every row that one real task left behind."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

Marks = dict[str, int]


def _last_rows(database: Path) -> Marks:
    with closing(sqlite3.connect(database)) as db:
        tables = db.execute("SELECT name FROM pragma_table_list WHERE type = 'table' AND NOT wr")
        names = [name for (name,) in tables if not name.startswith("sqlite_")]
        return {
            n: db.execute(f"SELECT ifnull(max(rowid), 0) FROM {n}").fetchone()[0] for n in names
        }


class Pattern:
    """The rows that `action` adds."""

    def __init__(self, database: Path, action: Callable[[], object]) -> None:
        before, _, after = _last_rows(database), action(), _last_rows(database)
        self.database = database
        self.rows = {
            table: f"{table}.rowid BETWEEN {before[table] + 1} AND {after[table]}"
            for table in after
            if after[table] > before[table]
        }

    def copy(self, times: int, events_each: int) -> None:
        """Each copy has ids of its own, and is 20 seconds older than the one before."""
        with closing(sqlite3.connect(self.database)) as db, db:
            db.execute("PRAGMA cache_size = -500000")
            ids = self._ids(db)
            copies = (
                f"WITH RECURSIVE copies(n) AS (SELECT {times}"
                " UNION ALL SELECT n - 1 FROM copies WHERE n > 1)"
            )
            for table, rows in self.rows.items():
                columns = db.execute(f"SELECT name, type, pk FROM pragma_table_info('{table}')")
                values = ", ".join(_varied(*column, ids) for column in columns.fetchall())
                # Retention leaves one snapshot a day.
                most = {"events": events_each, "snapshots": 1}.get(table, -1)
                pattern = f"SELECT * FROM {table} WHERE {rows} LIMIT {most}"
                source = f"copies CROSS JOIN ({pattern})"
                db.execute(f"{copies} INSERT INTO {table} SELECT {values} FROM {source}")
            db.execute("UPDATE tasks SET search_row = rowid")
            db.execute("DELETE FROM fts_tasks")
            db.execute("INSERT INTO fts_tasks (rowid, text) SELECT rowid, id || title FROM tasks")

    def _ids(self, db: sqlite3.Connection) -> list[str]:
        found = []
        for table, rows in self.rows.items():
            if db.execute(
                f"SELECT 1 FROM pragma_table_info('{table}') WHERE name = 'id'"
            ).fetchone():
                found += [key for (key,) in db.execute(f"SELECT id FROM {table} WHERE {rows}")]
        return [key for key in found if isinstance(key, str)]


def _varied(name: str, kind: str, is_key: int, ids: list[str]) -> str:
    value = f'"{name}"'
    if kind == "DATETIME":
        return f"datetime({value}, (-20 * n) || ' seconds') || '.000000'"
    if kind == "INTEGER" and is_key and name == "id":
        return "NULL"
    if name == "token_hash":
        return f"{value} || n"
    if kind.startswith(("VARCHAR", "TEXT", "JSON")):
        for key in ids:
            value = f"replace({value}, '{key}', printf('{key[:4]}%06d', n))"
    return value
