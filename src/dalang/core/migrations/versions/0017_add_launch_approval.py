"""Add launch approval"""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    # Whoever started one had vouched for it, and it must be able to resume.
    op.execute("UPDATE tasks SET approved = 1 WHERE started_at IS NOT NULL")
    op.create_index("ix_tasks_unapproved", "tasks", ["id"], sqlite_where=sa.text("approved = 0"))
