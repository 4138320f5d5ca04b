"""Add Telegram"""

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    op.create_table(
        "telegram_offsets",
        sa.Column("bot", sa.String(), nullable=False),
        sa.Column("next_update", sa.Integer(), nullable=False),
        sa.Column("stored_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("bot", name=op.f("pk_telegram_offsets")),
    )
    op.create_table(
        "telegram_outbox",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("chat_id", sa.Integer(), nullable=False),
        sa.Column(
            "purpose",
            sa.Enum(
                "text",
                "question",
                "decision",
                "confirmation",
                name="purpose",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("about", sa.String(), nullable=True),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("choices", sa.JSON(none_as_null=True), nullable=False),
        sa.Column(
            "state",
            sa.Enum(
                "pending",
                "sending",
                "sent",
                "uncertain",
                "failed",
                "withdrawn",
                name="sendstate",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("problem", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("not_before", sa.DateTime(), nullable=True),
        sa.Column("message_id", sa.Integer(), nullable=True),
        sa.Column("outcome", sa.String(), nullable=True),
        sa.Column("is_stale", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_telegram_outbox")),
    )
    with op.batch_alter_table("telegram_outbox", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_telegram_outbox_about"), ["about"], unique=False)
        batch_op.create_index("ix_telegram_outbox_chat", ["chat_id", "state"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_telegram_outbox_created_at"), ["created_at"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_telegram_outbox_is_stale"), ["is_stale"], unique=False)
        batch_op.create_index(batch_op.f("ix_telegram_outbox_state"), ["state"], unique=False)

    op.create_table(
        "telegram_chats",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("run_id", sa.String(), nullable=True),
        sa.Column("memory", sa.String(), nullable=False),
        sa.Column("summary", sa.String(), nullable=False),
        sa.Column("due_since", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("fk_telegram_chats_run_id"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_telegram_chats")),
    )
