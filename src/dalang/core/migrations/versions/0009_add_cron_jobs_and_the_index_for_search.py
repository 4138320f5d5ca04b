"""Add cron jobs and the index for search."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "cron_jobs",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("schedule", sa.String(), nullable=False),
        sa.Column("timezone", sa.String(), nullable=False),
        sa.Column("task", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("land", sa.Boolean(), nullable=False),
        sa.Column("next_at", sa.DateTime(), nullable=True),
        sa.Column("created_by", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("fk_cron_jobs_project_id"),
            onupdate="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_cron_jobs")),
    )
    with op.batch_alter_table("cron_jobs", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_cron_jobs_next_at"), ["next_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_cron_jobs_project_id"), ["project_id"], unique=False)

    op.create_table(
        "cron_firings",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("job_id", sa.String(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column(
            "state",
            sa.Enum(
                "waiting",
                "started",
                "skipped",
                "failed",
                name="firingstate",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("note", sa.String(), nullable=True),
        sa.Column("task_id", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["job_id"], ["cron_jobs.id"], name=op.f("fk_cron_firings_job_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["task_id"], ["tasks.id"], name=op.f("fk_cron_firings_task_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_cron_firings")),
    )
    with op.batch_alter_table("cron_firings", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_cron_firings_job_id"), ["job_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_cron_firings_state"), ["state"], unique=False)
        batch_op.create_index(batch_op.f("ix_cron_firings_task_id"), ["task_id"], unique=False)

    with op.batch_alter_table("tasks", schema=None) as batch_op:
        batch_op.add_column(sa.Column("search_row", sa.Integer(), nullable=True))
        batch_op.add_column(
            sa.Column("landing_state", sa.String(), server_default="none", nullable=False)
        )
        batch_op.drop_index(batch_op.f("ix_tasks_backlog"))
        batch_op.create_index(
            "ix_tasks_backlog",
            ["project_id", "stage", "priority", "created_at", "deleted_at", "started_at"],
            unique=False,
        )
        batch_op.create_index(
            "ix_tasks_found",
            [
                "search_row",
                "deleted_at",
                "created_at",
                "project_id",
                "stage",
                "attempt_of",
                "landing_state",
                "flow",
                "started_at",
                "id",
            ],
            unique=False,
        )
        batch_op.create_index(
            "ix_tasks_newest",
            [
                "deleted_at",
                "created_at",
                "project_id",
                "stage",
                "attempt_of",
                "landing_state",
                "flow",
                "started_at",
                "id",
            ],
            unique=False,
        )
    op.execute(
        "CREATE VIRTUAL TABLE fts_tasks USING fts5(text, tokenize = 'trigram case_sensitive 1')"
    )
    op.execute("UPDATE tasks SET search_row = rowid")
    op.execute(
        "INSERT INTO fts_tasks (rowid, text) SELECT search_row, casefold(id || char(10) || title "
        "|| coalesce((SELECT group_concat(char(10) || value, '') FROM json_each(payload)), '')) "
        "FROM tasks"
    )
    op.execute(
        "UPDATE tasks SET landing_state = coalesce(json_extract(landing, '$.state'), 'none')"
    )
