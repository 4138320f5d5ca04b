"""Give each project its shell and its checkout"""

import sqlalchemy as sa
from alembic import op

revision = "0029"
down_revision = "0028"


def upgrade() -> None:
    with op.batch_alter_table("projects", schema=None) as batch_op:
        batch_op.add_column(sa.Column("checkout", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("sealed_shell", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("shell_taken_at", sa.DateTime(), nullable=True))
        batch_op.add_column(sa.Column("shell_taken_in", sa.String(), nullable=True))
        batch_op.add_column(
            sa.Column(
                "shell_is_from_inside", sa.Boolean(), server_default=sa.text("0"), nullable=False
            )
        )
