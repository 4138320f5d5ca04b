"""Add the client portal"""

import sqlalchemy as sa
from alembic import op

revision = "0025"
down_revision = "0024"


def upgrade() -> None:
    op.create_table(
        "portal_chats",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("user_id", sa.String(), nullable=True),
        sa.Column("email", sa.String(), nullable=False),
        sa.Column(
            "kind",
            sa.Enum("brainstorm", "ask", name="chatkind", native_enum=False, length=32),
            nullable=False,
        ),
        sa.Column("month", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("fk_portal_chats_project_id"),
            onupdate="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name=op.f("fk_portal_chats_user_id"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_portal_chats")),
    )
    with op.batch_alter_table("portal_chats", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_portal_chats_project_id"), ["project_id"], unique=False
        )

    op.create_table(
        "portal_grants",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("user_id", sa.String(), nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("fk_portal_grants_project_id"),
            onupdate="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name=op.f("fk_portal_grants_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_portal_grants")),
    )
    with op.batch_alter_table("portal_grants", schema=None) as batch_op:
        batch_op.create_index("ix_portal_grants_once", ["user_id", "project_id"], unique=True)
        batch_op.create_index(
            batch_op.f("ix_portal_grants_project_id"), ["project_id"], unique=False
        )

    op.create_table(
        "portal_terms",
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("documents", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("brainstorms", sa.Integer(), nullable=True),
        sa.Column("asks", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("fk_portal_terms_project_id"),
            onupdate="CASCADE",
        ),
        sa.PrimaryKeyConstraint("project_id", name=op.f("pk_portal_terms")),
    )
    op.create_table(
        "portal_drafts",
        sa.Column("chat_id", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
        sa.Column(
            "state",
            sa.Enum("new", "accepted", "declined", name="draftstate", native_enum=False, length=32),
            nullable=False,
        ),
        sa.Column("task_id", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["portal_chats.id"], name=op.f("fk_portal_drafts_chat_id")
        ),
        sa.PrimaryKeyConstraint("chat_id", name=op.f("pk_portal_drafts")),
    )
    op.create_table(
        "portal_exchanges",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("chat_id", sa.String(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("message", sa.String(), nullable=True),
        sa.Column(
            "state",
            sa.Enum(
                "waiting",
                "answered",
                "refused",
                "failed",
                name="exchangestate",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("reply", sa.String(), nullable=False),
        sa.Column("cause", sa.String(), nullable=True),
        sa.Column("withheld", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["portal_chats.id"], name=op.f("fk_portal_exchanges_chat_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_portal_exchanges")),
    )
    with op.batch_alter_table("portal_exchanges", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_portal_exchanges_chat_id"), ["chat_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_portal_exchanges_state"), ["state"], unique=False)
