"""Follow landed work on its target"""

import sqlalchemy as sa
from alembic import op

revision = "0041"
down_revision = "0040"


def upgrade() -> None:
    op.add_column("landings", sa.Column("found_at", sa.String(), nullable=True))
    op.add_column(
        "landings", sa.Column("aside", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    op.execute(
        "UPDATE landings SET found_at = coalesce(merged_as, part_commit) "
        "WHERE state IN ('landed', 'reverted')"
    )
    op.create_index("ix_landings_found_at", "landings", ["found_at"])
    op.create_index(
        "ix_landings_aside",
        "landings",
        ["aside", "state", "ended_at"],
        sqlite_where=sa.text("aside IS 1"),
    )
    op.create_table(
        "seen_targets",
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("tips", sa.JSON(), nullable=False),
        sa.Column("until", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("fk_seen_targets_project_id_projects"),
            onupdate="CASCADE",
        ),
        sa.PrimaryKeyConstraint("project_id", name=op.f("pk_seen_targets")),
    )
