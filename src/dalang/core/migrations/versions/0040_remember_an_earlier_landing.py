"""Remember the landing that a task had before its newer work"""

import sqlalchemy as sa
from alembic import op

revision = "0040"
down_revision = "0039"

#: The landing with changes that arrived or was reverted last, unless it is the one shown.
_FILL = """
    UPDATE tasks SET earlier_landing = (
        SELECT CASE WHEN own.id IS NOT json_extract(tasks.landing, '$.id') THEN json_object(
            'id', own.id, 'state', own.state, 'target', own.target, 'reason', own.reason,
            'commit', coalesce(own.merged_as, own.passed_commit),
            'verified', json(CASE WHEN own.verify IS NULL THEN 'false' ELSE 'true' END)
        ) END
        FROM landings AS own LEFT JOIN landings AS revert
            ON revert.task_id = own.task_id AND revert.reverts = own.id AND revert.state = 'landed'
        WHERE own.task_id = tasks.id AND own.reverts IS NULL
            AND own.state IN ('landed', 'reverted')
            AND (own.part_on IS NULL OR own.part_on != own.part_commit)
        ORDER BY coalesce(revert.ended_at, own.ended_at) DESC LIMIT 1
    )
    WHERE machine IS NULL AND outcome != 'reverted' AND id IN (
        SELECT task_id FROM landings JOIN tasks AS its ON its.id = task_id
        WHERE landings.id IS NOT json_extract(its.landing, '$.id')
    )
"""
_LANDED = """
    UPDATE tasks SET outcome = 'landed' WHERE json_extract(earlier_landing, '$.state') = 'landed'
        AND (deleted_at IS NOT NULL OR outcome IN ('cancelled', 'no_changes', 'done_elsewhere'))
"""
_REVERTED = """
    UPDATE tasks SET outcome = 'reverted'
    WHERE json_extract(earlier_landing, '$.state') = 'reverted'
        AND outcome IN ('no_changes', 'landed')
"""
_FOLLOW = """
    UPDATE tickets SET state = '{after}' WHERE state = '{before}' AND task_id IN
        (SELECT id FROM tasks WHERE outcome = '{outcome}' AND earlier_landing IS NOT NULL)
"""


def upgrade() -> None:
    op.add_column("tasks", sa.Column("earlier_landing", sa.JSON(), nullable=True))
    for statement in (_FILL, _LANDED, _REVERTED):
        op.execute(statement)
    op.execute(_FOLLOW.format(outcome="landed", before="new", after="accepted"))
    op.execute(_FOLLOW.format(outcome="reverted", before="accepted", after="new"))
