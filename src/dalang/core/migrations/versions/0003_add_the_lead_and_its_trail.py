"""Add the lead and its trail"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "lead_chains",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("opened_by", sa.String(), nullable=False),
        sa.Column(
            "state",
            sa.Enum(
                "waiting",
                "partial",
                "finished",
                "cancelled",
                name="chainstate",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("reason", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("closed_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("fk_lead_chains_project_id"),
            onupdate="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_lead_chains")),
    )
    with op.batch_alter_table("lead_chains", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_lead_chains_created_at"), ["created_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_lead_chains_project_id"), ["project_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_lead_chains_state"), ["state"], unique=False)

    op.create_table(
        "lead_projects",
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.Column("permissions", sa.Boolean(), nullable=False),
        sa.Column("land", sa.Boolean(), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("fk_lead_projects_project_id"),
            onupdate="CASCADE",
        ),
        sa.PrimaryKeyConstraint("project_id", name=op.f("pk_lead_projects")),
    )
    op.create_table(
        "lead_decisions",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("chain_id", sa.String(), nullable=False),
        sa.Column("step", sa.Integer(), nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("task_id", sa.String(), nullable=True),
        sa.Column("run_id", sa.String(), nullable=True),
        sa.Column("question_id", sa.String(), nullable=True),
        sa.Column(
            "source",
            sa.Enum(
                "ask",
                "question",
                "permission",
                "failed_run",
                "complete_run",
                "overlap",
                "backlog",
                "comparison",
                name="source",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("situation", sa.String(), nullable=True),
        sa.Column("title", sa.String(), nullable=True),
        sa.Column("question", sa.String(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("min_choices", sa.Integer(), nullable=False),
        sa.Column("max_choices", sa.Integer(), nullable=False),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("model", sa.String(), nullable=True),
        sa.Column("decision", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("choices", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("action", sa.String(), nullable=True),
        sa.Column("confidence", sa.String(), nullable=True),
        sa.Column("references", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("missing", sa.String(), nullable=True),
        sa.Column(
            "result",
            sa.Enum(
                "decided",
                "escalated",
                "rejected",
                "refused",
                "conflict",
                "invalid",
                "failed",
                "timed_out",
                "dropped",
                name="result",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("notes", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("overrides", sa.JSON(), nullable=False),
        sa.Column("asked_at", sa.DateTime(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chain_id"], ["lead_chains.id"], name=op.f("fk_lead_decisions_chain_id")
        ),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("fk_lead_decisions_project_id"),
            onupdate="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_lead_decisions")),
    )
    with op.batch_alter_table("lead_decisions", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_lead_decisions_chain_id"), ["chain_id"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_lead_decisions_created_at"), ["created_at"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_lead_decisions_project_id"), ["project_id"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_lead_decisions_run_id"), ["run_id"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_lead_decisions_situation"), ["situation"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_lead_decisions_task_id"), ["task_id"], unique=False)

    with op.batch_alter_table("tasks", schema=None) as batch_op:
        batch_op.add_column(sa.Column("attempt_of", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("attempts", sa.JSON(none_as_null=True), nullable=True))
        batch_op.create_index(batch_op.f("ix_tasks_attempt_of"), ["attempt_of"], unique=False)
