"""Keep the messages of tasks, and the template of their branches"""

import sqlalchemy as sa
from alembic import op

revision = "0045"
down_revision = "0044"


def upgrade() -> None:
    proposed = ("proposed_message", "proposed_pull_body")
    for name in ("first_title", *proposed, "commit_message", "pull_title", "pull_body"):
        op.add_column("tasks", sa.Column(name, sa.String(), nullable=True))
    op.add_column("projects", sa.Column("branch_template", sa.String(), nullable=True))
    op.add_column("pulls", sa.Column("given", sa.JSON(), server_default="{}", nullable=False))
