"""Add trials, landing policies and repairs."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "trials",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("target", sa.String(), nullable=False),
        sa.Column(
            "destination",
            sa.Enum("local", "origin", name="destination", native_enum=False, length=32),
            nullable=False,
        ),
        sa.Column("landing_ids", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("onto", sa.String(), nullable=False),
        sa.Column("commit", sa.String(), nullable=False),
        sa.Column("tree", sa.String(), nullable=False),
        sa.Column("verify", sa.String(), nullable=True),
        sa.Column(
            "outcome",
            sa.Enum(
                "running",
                "passed",
                "failed",
                "abandoned",
                name="trialoutcome",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("failure", sa.String(), nullable=True),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("ended_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name=op.f("fk_trials_project_id"), onupdate="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_trials")),
    )
    with op.batch_alter_table("trials", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_trials_outcome"), ["outcome"], unique=False)
        batch_op.create_index(batch_op.f("ix_trials_project_id"), ["project_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_trials_started_at"), ["started_at"], unique=False)

    op.create_table(
        "landing_policies",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("task_id", sa.String(), nullable=True),
        sa.Column(
            "auto",
            sa.Enum(
                "off", "default-branch", "branch", name="automerge", native_enum=False, length=32
            ),
            nullable=True,
        ),
        sa.Column("branch", sa.String(), nullable=True),
        sa.Column(
            "destination",
            sa.Enum("local", "origin", name="destination", native_enum=False, length=32),
            nullable=True,
        ),
        sa.Column(
            "method",
            sa.Enum("merge", "squash", "rebase", name="method", native_enum=False, length=32),
            nullable=True,
        ),
        sa.Column("delete_branch", sa.Boolean(), nullable=True),
        sa.Column(
            "repair",
            sa.Enum("off", "agent", "conflict-run", name="repairer", native_enum=False, length=32),
            nullable=True,
        ),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("fk_landing_policies_project_id"),
            onupdate="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["task_id"], ["tasks.id"], name=op.f("fk_landing_policies_task_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_landing_policies")),
        sa.UniqueConstraint("task_id", name=op.f("uq_landing_policies_task_id")),
    )
    with op.batch_alter_table("landing_policies", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_landing_policies_project_id"), ["project_id"], unique=False
        )

    op.create_table(
        "repairs",
        sa.Column("landing_id", sa.String(), nullable=False),
        sa.Column("task_id", sa.String(), nullable=False),
        sa.Column(
            "by",
            sa.Enum("off", "agent", "conflict-run", name="repairer", native_enum=False, length=32),
            nullable=False,
        ),
        sa.Column("automatic", sa.Boolean(), nullable=False),
        sa.Column(
            "state",
            sa.Enum("wanted", "sent", "ended", name="repairstate", native_enum=False, length=32),
            nullable=False,
        ),
        sa.Column("briefing", sa.String(), nullable=True),
        sa.Column("launch_id", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["landing_id"], ["landings.id"], name=op.f("fk_repairs_landing_id")
        ),
        sa.ForeignKeyConstraint(["task_id"], ["tasks.id"], name=op.f("fk_repairs_task_id")),
        sa.PrimaryKeyConstraint("landing_id", name=op.f("pk_repairs")),
    )
    with op.batch_alter_table("repairs", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_repairs_state"), ["state"], unique=False)
        batch_op.create_index(batch_op.f("ix_repairs_task_id"), ["task_id"], unique=False)

    with op.batch_alter_table("landings", schema=None) as batch_op:
        batch_op.add_column(
            sa.Column(
                "destination",
                sa.Enum("local", "origin", name="destination", native_enum=False, length=32),
                server_default="local",
                nullable=False,
            )
        )
        batch_op.add_column(
            sa.Column(
                "method",
                sa.Enum("merge", "squash", "rebase", name="method", native_enum=False, length=32),
                server_default="merge",
                nullable=False,
            )
        )
        batch_op.add_column(
            sa.Column("delete_branch", sa.Boolean(), server_default=sa.text("0"), nullable=False)
        )
        batch_op.add_column(sa.Column("reverts", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("restores", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("part_on", sa.String(), nullable=True))
        batch_op.add_column(sa.Column("part_commit", sa.String(), nullable=True))
        batch_op.add_column(
            sa.Column("trials", sa.JSON(none_as_null=True), server_default="[]", nullable=False)
        )
        batch_op.add_column(sa.Column("red_trial", sa.String(), nullable=True))
        batch_op.add_column(
            sa.Column("flaky", sa.Boolean(), server_default=sa.text("0"), nullable=False)
        )
        batch_op.add_column(
            sa.Column("repairing", sa.Boolean(), server_default=sa.text("0"), nullable=False)
        )
        batch_op.create_index(
            batch_op.f("ix_landings_delete_branch"), ["delete_branch"], unique=False
        )

    op.execute("UPDATE landings SET part_on = passed_on, part_commit = passed_commit")
