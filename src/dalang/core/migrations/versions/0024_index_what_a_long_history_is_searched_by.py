"""Index what a long history is searched by"""

import sqlalchemy as sa
from alembic import op

revision = "0024"
down_revision = "0023"


def upgrade() -> None:
    with op.batch_alter_table("events", schema=None) as batch_op:
        batch_op.drop_index(
            batch_op.f("ix_events_audited"), sqlite_where=sa.text("via IS NOT NULL")
        )
        batch_op.create_index(
            "ix_events_audited",
            ["id", "type", "via"],
            unique=False,
            sqlite_where=sa.text("via IS NOT NULL"),
        )

    with op.batch_alter_table("landings", schema=None) as batch_op:
        batch_op.drop_index(batch_op.f("ix_landings_state"))
        batch_op.create_index("ix_landings_ended", ["state", "ended_at"], unique=False)

    with op.batch_alter_table("tasks", schema=None) as batch_op:
        batch_op.drop_index(batch_op.f("ix_tasks_attempt_of"))
        batch_op.drop_index(batch_op.f("ix_tasks_finish_request"))
        batch_op.create_index(
            "ix_tasks_attempts",
            ["attempt_of"],
            unique=False,
            sqlite_where=sa.text("attempt_of IS NOT NULL"),
        )
        batch_op.create_index(
            "ix_tasks_finishing",
            ["id"],
            unique=False,
            sqlite_where=sa.text("finish_request IS NOT NULL"),
        )
        batch_op.create_index(
            "ix_tasks_unlanded",
            ["project_id"],
            unique=False,
            sqlite_where=sa.text("worktree_id IS NOT NULL AND landing_state != 'landed'"),
        )
        batch_op.create_index(batch_op.f("ix_tasks_worktree_id"), ["worktree_id"], unique=False)

    with op.batch_alter_table("worktrees", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_worktrees_branch"), ["branch"], unique=False)
