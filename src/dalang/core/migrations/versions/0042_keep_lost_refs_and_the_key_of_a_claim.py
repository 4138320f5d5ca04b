"""Keep lost refs and the key of a claim"""

import sqlalchemy as sa
from alembic import op

revision = "0042"
down_revision = "0041"


def upgrade() -> None:
    op.create_table(
        "lost_refs",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("task_id", sa.String(), nullable=True),
        sa.Column("ref", sa.String(), nullable=False),
        sa.Column("tip", sa.String(), nullable=False),
        sa.Column("message", sa.String(), nullable=False),
        sa.Column("was_moved", sa.Boolean(), nullable=False),
        sa.Column("in_inbox", sa.Boolean(), nullable=False),
        sa.Column("noticed_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("fk_lost_refs_project_id"),
            onupdate="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_lost_refs")),
    )
    op.create_index(op.f("ix_lost_refs_project_id"), "lost_refs", ["project_id"])
    op.add_column("task_claims", sa.Column("sealed_key", sa.String(), nullable=True))
