"""Record who approved a task"""

import sqlalchemy as sa
from alembic import op

revision = "0043"
down_revision = "0042"

#: Whoever approved it last, by the audit log, or else its author.
_FILL = """
    UPDATE tasks SET approvers = (
        SELECT json_group_array(users.id) FROM users WHERE 'user:' || users.email = coalesce((
            SELECT actor FROM events
            WHERE events.task_id = tasks.id AND events.type = 'task.approval_changed'
            ORDER BY events.id DESC LIMIT 1
        ), tasks.author)
    )
    WHERE approved AND started_at IS NULL
"""


def upgrade() -> None:
    op.add_column("tasks", sa.Column("approvers", sa.JSON(), nullable=True))
    op.execute(_FILL)
