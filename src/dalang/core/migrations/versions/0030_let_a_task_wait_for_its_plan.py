"""Let a task wait for the approval of its plan"""

import sqlalchemy as sa
from alembic import op

revision = "0030"
down_revision = "0029"


def upgrade() -> None:
    op.add_column("tasks", sa.Column("plan_first", sa.Boolean(), nullable=True))
    op.add_column(
        "tasks",
        sa.Column("plan_approved", sa.Boolean(), server_default=sa.text("0"), nullable=False),
    )
