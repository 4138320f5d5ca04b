"""Add git operations and the changelog"""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "changelog_entries",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column(
            "source",
            sa.Enum("tasks", "commits", "version", name="source", native_enum=False, length=32),
            nullable=False,
        ),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("scope", sa.String(), nullable=False),
        sa.Column("changes", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("writing", sa.Boolean(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
        sa.Column("warning", sa.String(), nullable=True),
        sa.Column("searchable", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("fk_changelog_entries_project_id"),
            onupdate="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_changelog_entries")),
    )
    op.create_index("ix_changelog_entries_project_id", "changelog_entries", ["project_id"])
    op.create_index("ix_changelog_entries_writing", "changelog_entries", ["writing"])

    op.create_table(
        "git_operations",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column(
            "kind",
            sa.Enum(
                "merge",
                "rebase",
                "pull",
                "drop",
                name="operationkind",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("branch", sa.String(), nullable=False),
        sa.Column("before", sa.String(), nullable=False),
        sa.Column("other", sa.String(), nullable=True),
        sa.Column("after", sa.String(), nullable=True),
        sa.Column("copy_ref", sa.String(), nullable=True),
        sa.Column(
            "state",
            sa.Enum(
                "running",
                "conflict",
                "resolving",
                "blocked",
                "done",
                "failed",
                "aborted",
                name="operationstate",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("reason", sa.String(), nullable=True),
        sa.Column("conflicts", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("worktree_id", sa.String(), nullable=True),
        sa.Column("run_id", sa.String(), nullable=True),
        sa.Column("with_agent", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("fk_git_operations_project_id"),
            onupdate="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("fk_git_operations_run_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["worktree_id"], ["worktrees.id"], name=op.f("fk_git_operations_worktree_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_git_operations")),
    )
    op.create_index("ix_git_operations_project_id", "git_operations", ["project_id"])
    op.create_index("ix_git_operations_run_id", "git_operations", ["run_id"])
    op.create_index("ix_git_operations_state", "git_operations", ["state"])
    op.create_index("ix_git_operations_worktree_id", "git_operations", ["worktree_id"])
