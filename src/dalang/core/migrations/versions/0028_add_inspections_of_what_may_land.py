"""Add inspections of what may land"""

import sqlalchemy as sa
from alembic import op

revision = "0028"
down_revision = "0027"


def upgrade() -> None:
    op.create_table(
        "inspections",
        sa.Column("worktree_id", sa.String(), nullable=False),
        sa.Column("held", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("allowed", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("own_commits", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("trespasses", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("send_backs", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["worktree_id"], ["worktrees.id"], name=op.f("fk_inspections_worktree_id")
        ),
        sa.PrimaryKeyConstraint("worktree_id", name=op.f("pk_inspections")),
    )
    with op.batch_alter_table("tasks", schema=None) as batch_op:
        batch_op.add_column(
            sa.Column("held", sa.JSON(none_as_null=True), server_default="[]", nullable=False)
        )
        batch_op.add_column(
            sa.Column("no_changes", sa.Boolean(), server_default=sa.text("0"), nullable=False)
        )

    with op.batch_alter_table("worktrees", schema=None) as batch_op:
        batch_op.add_column(sa.Column("forked_from", sa.String(), nullable=True))
