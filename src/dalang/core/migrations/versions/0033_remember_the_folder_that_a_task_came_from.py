"""Remember the sub-folder that a task was added from"""

import sqlalchemy as sa
from alembic import op

revision = "0033"
down_revision = "0032"


def upgrade() -> None:
    op.add_column("tasks", sa.Column("folder", sa.String(), nullable=True))
