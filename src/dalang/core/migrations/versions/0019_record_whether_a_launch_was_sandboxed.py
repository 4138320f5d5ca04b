"""Record whether a launch was sandboxed"""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    with op.batch_alter_table("launches", schema=None) as batch_op:
        batch_op.add_column(
            sa.Column("sandboxed", sa.Boolean(), server_default=sa.text("0"), nullable=False)
        )
