"""Mark the tasks that came from other machines, so that they stay out of the inbox"""

import sqlalchemy as sa
from alembic import op

revision = "0038"
down_revision = "0037"


def upgrade() -> None:
    op.add_column(
        "tasks", sa.Column("is_foreign", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    op.execute(
        "UPDATE tasks SET is_foreign = 1 WHERE approved = 0"
        " AND id IN (SELECT key FROM synced_records WHERE kind = 'task')"
        " AND NOT EXISTS (SELECT 1 FROM events WHERE task_id = tasks.id AND actor != 'system:sync')"
    )
