"""Let tasks be stacked, or work directly on a branch"""

import sqlalchemy as sa
from alembic import op

revision = "0047"
down_revision = "0046"


def upgrade() -> None:
    op.add_column("tasks", sa.Column("stacked_on", sa.String(), nullable=True))
    op.add_column("tasks", sa.Column("base_note", sa.String(), nullable=True))
    op.add_column(
        "tasks", sa.Column("is_direct", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    op.add_column("worktrees", sa.Column("bases", sa.JSON(), server_default="[]", nullable=False))
    is_stacked = sa.text("stacked_on IS NOT NULL")
    op.create_index("ix_tasks_stacked", "tasks", ["stacked_on"], sqlite_where=is_stacked)
