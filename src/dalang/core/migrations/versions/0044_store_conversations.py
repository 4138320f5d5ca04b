"""Store conversations"""

import sqlalchemy as sa
from alembic import op

revision = "0044"
down_revision = "0043"


def upgrade() -> None:
    op.create_table(
        "conversation_items",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("thread", sa.String(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column(
            "kind",
            sa.Enum(
                "user",
                "agent",
                "tool",
                "question",
                "plan",
                "notice",
                name="itemkind",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column(
            "status",
            sa.Enum(
                "running", "ok", "failed", "denied", name="toolstatus", native_enum=False, length=32
            ),
            nullable=True,
        ),
        sa.Column("subagent", sa.String(), nullable=True),
        sa.Column("steps", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.String(), nullable=True),
        sa.Column("author", sa.String(), nullable=True),
        sa.Column("name", sa.String(), nullable=True),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("input", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("diff", sa.String(), nullable=True),
        sa.Column("output", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("fk_conversation_items_run_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_conversation_items")),
        sa.UniqueConstraint("run_id", "key", name=op.f("uq_conversation_items_run_id_key")),
    )
    with op.batch_alter_table("conversation_items", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_conversation_items_run_id_revision"),
            ["run_id", "revision"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_conversation_items_run_id_subagent"),
            ["run_id", "subagent"],
            unique=False,
            sqlite_where=sa.text("subagent IS NOT NULL"),
        )
        batch_op.create_index(
            batch_op.f("ix_conversation_items_run_id_thread_at"),
            ["run_id", "thread", "at"],
            unique=False,
        )
        batch_op.create_index(
            "ix_conversation_items_running",
            ["run_id"],
            unique=False,
            sqlite_where=sa.text("status = 'running'"),
        )

    op.create_table(
        "conversation_sources",
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("path", sa.String(), nullable=False),
        sa.Column("agent_kind", sa.String(), nullable=False),
        sa.Column("offset", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=True),
        sa.Column("open", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("fk_conversation_sources_run_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "path", name=op.f("pk_conversation_sources")),
    )
    with op.batch_alter_table("conversation_sources", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_conversation_sources_open"), ["open"], unique=False)

    op.create_table(
        "conversation_words",
        sa.Column("word", sa.String(), nullable=False),
        sa.Column("run_id", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("fk_conversation_words_run_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("word", "run_id", name=op.f("pk_conversation_words")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("conversation_words", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_conversation_words_run_id"), ["run_id"], unique=False)

    with op.batch_alter_table("tasks", schema=None) as batch_op:
        batch_op.add_column(sa.Column("changed_paths", sa.String(), nullable=True))

    # The conversation of an earlier run is read from these when someone first asks for it.
    op.execute(
        "INSERT INTO conversation_sources (run_id, path, agent_kind, offset, open) "
        "SELECT run_id, path, agent_kind, 0, open FROM usage_transcripts ORDER BY rowid"
    )
