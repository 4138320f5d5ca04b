"""Remember that a push service refused a subscription's last message"""

import sqlalchemy as sa
from alembic import op

revision = "0036"
down_revision = "0035"


def upgrade() -> None:
    op.add_column("push_subscriptions", sa.Column("refusal", sa.Integer(), nullable=True))
