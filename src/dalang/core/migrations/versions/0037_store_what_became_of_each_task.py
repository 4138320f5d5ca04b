"""Store what became of each task's work, and what a restore or an undone rewind brings back"""

import sqlalchemy as sa
from alembic import op

revision = "0037"
down_revision = "0036"

_FILTERED = ["project_id", "stage", "attempt_of", "landing_state", "outcome", "flow", "started_at"]
_INDEXES = {
    "ix_tasks_newest": ["deleted_at", "created_at", *_FILTERED, "id"],
    "ix_tasks_found": ["search_row", "deleted_at", "created_at", *_FILTERED, "id"],
}
#: Older summaries do not say that their landing had nothing to bring.
_MARK_EMPTY_LANDINGS = """
    UPDATE tasks SET landing = json_set(landing, '$.no_changes', json('true'))
    WHERE landing_state = 'landed' AND json_extract(landing, '$.id') IN
        (SELECT id FROM landings WHERE part_on = part_commit)
"""
_MARK_UNCHANGED_TASKS = """
    UPDATE tasks SET no_changes = 1
    WHERE end_commit = (SELECT base_commit FROM worktrees WHERE id = tasks.worktree_id)
        OR (worktree_id IS NULL AND machine IS NULL AND json_extract(landing, '$.no_changes'))
"""
_FILL = """
    UPDATE tasks SET outcome = CASE
        WHEN stage = 'backlog' THEN 'not_started'
        WHEN stage = 'cancelled' THEN 'cancelled'
        WHEN stage != 'done' THEN 'in_progress'
        WHEN landing_state = 'none' THEN CASE
            WHEN problem IS NOT NULL THEN 'refused'
            WHEN no_changes THEN 'no_changes'
            WHEN coalesce(worktree_id, end_commit) IS NOT NULL THEN 'ready'
            ELSE 'done_elsewhere' END
        WHEN landing_state = 'landed' THEN CASE
            WHEN NOT coalesce(json_extract(landing, '$.no_changes'), 0) THEN 'landed'
            WHEN no_changes THEN 'no_changes'
            ELSE 'done_elsewhere' END
        WHEN json_extract(landing, '$.repairing') THEN 'repairing'
        WHEN landing_state IN ('failed', 'conflict') THEN 'refused'
        WHEN landing_state = 'reverted' THEN 'reverted'
        ELSE 'landing' END
"""
_RETURN_TO_TRIAGE = """
    UPDATE tickets SET state = 'new' WHERE state = 'accepted' AND task_id IN (
        SELECT id FROM tasks WHERE outcome IN ('cancelled', 'reverted')
            OR (deleted_at IS NOT NULL
                AND outcome NOT IN ('landed', 'no_changes', 'done_elsewhere'))
    )
"""


def upgrade() -> None:
    outcome = sa.Column("outcome", sa.String(32), server_default="not_started", nullable=False)
    op.add_column("tasks", outcome)
    op.add_column("tasks", sa.Column("released", sa.JSON(), server_default="[]", nullable=False))
    op.add_column("snapshots", sa.Column("finish", sa.JSON(), nullable=True))
    op.add_column(
        "rewinds", sa.Column("reopened", sa.Boolean(), server_default=sa.text("0"), nullable=False)
    )
    for name in _INDEXES:
        op.drop_index(name, "tasks")
    for statement in (_MARK_EMPTY_LANDINGS, _MARK_UNCHANGED_TASKS, _FILL, _RETURN_TO_TRIAGE):
        op.execute(statement)
    for name, columns in _INDEXES.items():
        op.create_index(name, "tasks", columns)
    op.create_index("ix_tasks_outcome", "tasks", ["outcome", "project_id", "deleted_at", "id"])
