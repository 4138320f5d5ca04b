import sqlite3
from contextlib import closing


def test_a_projects_queue_is_found_by_its_state_and_not_by_its_project(server):
    query = "SELECT id FROM landings WHERE project_id = 'a' AND state IN ('queued', 'waiting')"
    with closing(sqlite3.connect(server.home.database)) as db:
        ((*_, plan),) = db.execute(f"EXPLAIN QUERY PLAN {query}")
    assert "(state=?)" in plan
