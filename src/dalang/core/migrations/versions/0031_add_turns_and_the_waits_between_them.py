"""Add turns and the waits between them"""

import sqlalchemy as sa
from alembic import op

revision = "0031"
down_revision = "0030"


def upgrade() -> None:
    op.create_table(
        "turns",
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column(
            "state",
            sa.Enum(
                "open",
                "ended",
                "failed",
                "interrupted",
                name="turnstate",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("typed", sa.Boolean(), nullable=False),
        sa.Column("last_words", sa.String(), nullable=False),
        sa.Column("subagents", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=True),
        sa.Column("reminded_of", sa.String(), nullable=True),
        sa.Column("words_before_reminder", sa.String(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("told_of_background", sa.Boolean(), nullable=False),
        sa.Column("ignores_background", sa.Boolean(), nullable=False),
        sa.Column("message_id", sa.String(), nullable=True),
        sa.Column("question_id", sa.String(), nullable=True),
        sa.Column(
            "stall",
            sa.Enum(
                "asked",
                "stopped",
                "background",
                "failure",
                "login",
                name="stall",
                native_enum=False,
                length=32,
            ),
            nullable=True,
        ),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("fk_turns_run_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", name=op.f("pk_turns")),
    )
    with op.batch_alter_table("repairs", schema=None) as batch_op:
        batch_op.add_column(sa.Column("given_commit", sa.String(), nullable=True))

    with op.batch_alter_table("runs", schema=None) as batch_op:
        batch_op.add_column(
            sa.Column(
                "holdup",
                sa.Enum("background", "retry", name="holdup", native_enum=False, length=32),
                nullable=True,
            )
        )
