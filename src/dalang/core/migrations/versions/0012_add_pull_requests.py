"""Add pull requests"""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "pulls",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("task_id", sa.String(), nullable=False),
        sa.Column("owner", sa.String(), nullable=False),
        sa.Column("repo", sa.String(), nullable=False),
        sa.Column("branch", sa.String(), nullable=False),
        sa.Column("target", sa.String(), nullable=False),
        sa.Column(
            "state",
            sa.Enum(
                "opening",
                "open",
                "merged",
                "closed",
                name="pullstate",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("number", sa.Integer(), nullable=True),
        sa.Column("url", sa.String(), nullable=True),
        sa.Column("landing_id", sa.String(), nullable=False),
        sa.Column("pushes", sa.JSON(), nullable=False),
        sa.Column("checks", sa.JSON(), nullable=False),
        sa.Column(
            "verdict",
            sa.Enum("approved", "changes_requested", name="verdict", native_enum=False, length=32),
            nullable=True,
        ),
        sa.Column("problem", sa.String(), nullable=True),
        sa.Column("holdup", sa.String(), nullable=True),
        sa.Column("rounds", sa.Integer(), nullable=False),
        sa.Column("briefing", sa.String(), nullable=True),
        sa.Column("launch_id", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["landing_id"], ["landings.id"], name=op.f("fk_pulls_landing_id")),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name=op.f("fk_pulls_project_id"), onupdate="CASCADE"
        ),
        sa.ForeignKeyConstraint(["task_id"], ["tasks.id"], name=op.f("fk_pulls_task_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pulls")),
    )
    with op.batch_alter_table("pulls", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_pulls_project_id"), ["project_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_pulls_state"), ["state"], unique=False)
        batch_op.create_index(batch_op.f("ix_pulls_task_id"), ["task_id"], unique=False)

    op.create_table(
        "pull_notes",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("pull_id", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column(
            "kind",
            sa.Enum("check", "comment", "conflict", name="kind", native_enum=False, length=32),
            nullable=False,
        ),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("place", sa.String(), nullable=True),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("url", sa.String(), nullable=True),
        sa.Column(
            "state",
            sa.Enum(
                "due", "held", "sent", "outdated", name="notestate", native_enum=False, length=32
            ),
            nullable=False,
        ),
        sa.Column("held_because", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["pull_id"], ["pulls.id"], name=op.f("fk_pull_notes_pull_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pull_notes")),
        sa.UniqueConstraint("pull_id", "key", name=op.f("uq_pull_notes_pull_id_key")),
    )
    with op.batch_alter_table("landings", schema=None) as batch_op:
        batch_op.add_column(sa.Column("merged_as", sa.String(), nullable=True))
