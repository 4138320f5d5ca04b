"""Add docs indexes, follow-ups and audit decisions"""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "docs_indexes",
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("path", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("fk_docs_indexes_project_id"),
            onupdate="CASCADE",
        ),
        sa.PrimaryKeyConstraint("project_id", name=op.f("pk_docs_indexes")),
    )
    op.create_table(
        "audit_decisions",
        sa.Column("task_id", sa.String(), nullable=False),
        sa.Column("decided_by", sa.String(), nullable=False),
        sa.Column("clean_up_id", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["task_id"], ["tasks.id"], name=op.f("fk_audit_decisions_task_id")),
        sa.PrimaryKeyConstraint("task_id", name=op.f("pk_audit_decisions")),
    )
    with op.batch_alter_table("tasks") as batch_op:
        batch_op.add_column(sa.Column("source_id", sa.String(), nullable=True))
        batch_op.create_index(batch_op.f("ix_tasks_source_id"), ["source_id"], unique=False)

    with op.batch_alter_table("worktrees") as batch_op:
        batch_op.add_column(sa.Column("start_commit", sa.String(), nullable=True))
