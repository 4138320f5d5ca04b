"""Fixed statistics for SQLite's query planner, so that plans are the same in every home.

With none, it takes each indexed value to have ten rows, and would find a project's few queued
landings by reading all of that project's. ANALYZE is no cure: it averages `queued` with `landed`.
"""

import sqlalchemy as sa

#: Most rows of a table share one value of these.
_BROAD_COLUMNS = ("project_id", "deleted_at")
_INDEXES = """
    SELECT tables.name, indexes.name, first.name,
        (SELECT count(*) FROM pragma_index_info(indexes.name))
    FROM sqlite_master AS tables, pragma_index_list(tables.name) AS indexes,
        pragma_index_info(indexes.name) AS first
    WHERE tables.type = 'table' AND first.seqno = 0 AND NOT indexes.partial
"""


def advise_planner(connection: sa.Connection) -> None:
    """After each migration, since a table that is rebuilt loses its statistics."""
    connection.exec_driver_sql("ANALYZE sqlite_master")  # only creates `sqlite_stat1`
    connection.exec_driver_sql("DELETE FROM sqlite_stat1")
    for table, index, first, columns in connection.exec_driver_sql(_INDEXES).all():
        if first in _BROAD_COLUMNS:
            # The table's rows, then the rows for each longer prefix of the index.
            rows = [1_000_000, 100_000, *(max(10 - n, 1) for n in range(1, columns))]
            connection.exec_driver_sql(
                "INSERT INTO sqlite_stat1 VALUES (?, ?, ?)",
                (table, index, " ".join(map(str, rows))),
            )
