"""Add methods, plans and goals"""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "goals",
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column(
            "state",
            sa.Enum(
                "open",
                "checking",
                "sent_back",
                "interrupted",
                "asking",
                "met",
                "waived",
                name="goalstate",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("check_id", sa.String(), nullable=True),
        sa.Column("hook_waits", sa.Boolean(), nullable=False),
        sa.Column("reply", sa.String(), nullable=True),
        sa.Column("finding", sa.String(), nullable=True),
        sa.Column("rounds", sa.Integer(), nullable=False),
        sa.Column("in_a_row", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("fk_goals_run_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", name=op.f("pk_goals")),
    )
    with op.batch_alter_table("goals", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_goals_state"), ["state"], unique=False)

    with op.batch_alter_table("launches", schema=None) as batch_op:
        batch_op.add_column(sa.Column("model", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("effort", sa.String(), nullable=True))

    with op.batch_alter_table("runs", schema=None) as batch_op:
        batch_op.add_column(sa.Column("script", sa.String(), nullable=True))

    with op.batch_alter_table("tasks", schema=None) as batch_op:
        batch_op.add_column(sa.Column("method", sa.String(), nullable=True))
        batch_op.add_column(
            sa.Column(
                "verify_scope",
                sa.Enum("changed", "full", name="verifyscope", native_enum=False, length=32),
                nullable=True,
            )
        )
        batch_op.add_column(sa.Column("goal_mode", sa.Boolean(), nullable=True))
        batch_op.add_column(sa.Column("goal_condition", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("report_key", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("plan", sa.JSON(none_as_null=True), nullable=True))
        batch_op.add_column(
            sa.Column("awaits_plan", sa.Boolean(), server_default=sa.text("0"), nullable=False)
        )
