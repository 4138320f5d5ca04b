"""Add attempts and reviews by agents"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "reviewers",
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.Column("agent", sa.String(), nullable=True),
        sa.Column("model", sa.String(), nullable=True),
        sa.Column("effort", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("fk_reviewers_project_id"),
            onupdate="CASCADE",
        ),
        sa.PrimaryKeyConstraint("project_id", name=op.f("pk_reviewers")),
    )
    op.create_table(
        "agent_reviews",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("task_id", sa.String(), nullable=False),
        sa.Column("agent", sa.String(), nullable=True),
        sa.Column("model", sa.String(), nullable=True),
        sa.Column("effort", sa.String(), nullable=True),
        sa.Column("automatic", sa.Boolean(), nullable=False),
        sa.Column(
            "state",
            sa.Enum("pending", "done", "failed", name="reviewstate", native_enum=False, length=32),
            nullable=False,
        ),
        sa.Column("summary", sa.String(), nullable=False),
        sa.Column("comments", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["task_id"], ["tasks.id"], name=op.f("fk_agent_reviews_task_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_agent_reviews")),
    )
    with op.batch_alter_table("agent_reviews", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_agent_reviews_state"), ["state"], unique=False)
        batch_op.create_index(batch_op.f("ix_agent_reviews_task_id"), ["task_id"], unique=False)

    op.create_table(
        "attempts",
        sa.Column("task_id", sa.String(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("commit", sa.String(), nullable=True),
        sa.Column(
            "tests",
            sa.Enum("passed", "untested", "failed", name="tests", native_enum=False, length=32),
            nullable=True,
        ),
        sa.Column("problem", sa.String(), nullable=True),
        sa.Column("files", sa.Integer(), nullable=False),
        sa.Column("additions", sa.Integer(), nullable=False),
        sa.Column("deletions", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["task_id"], ["tasks.id"], name=op.f("fk_attempts_task_id")),
        sa.PrimaryKeyConstraint("task_id", name=op.f("pk_attempts")),
    )
