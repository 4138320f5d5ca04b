"""Let a project push its work branches"""

import sqlalchemy as sa
from alembic import op

revision = "0027"
down_revision = "0026"


def upgrade() -> None:
    with op.batch_alter_table("projects", schema=None) as batch_op:
        batch_op.add_column(
            sa.Column("push_branches", sa.Boolean(), server_default=sa.text("0"), nullable=False)
        )
