"""Add assistants and job seeking"""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

_PORTALS = (
    ("jobstreet", "JobStreet", "jobstreet.com", "https://id.jobstreet.com/"),
    ("linkedin", "LinkedIn", "linkedin.com", "https://www.linkedin.com/"),
    ("indeed", "Indeed", "indeed.com", "https://id.indeed.com/"),
    ("glints", "Glints", "glints.com", "https://glints.com/id"),
    ("kalibrr", "Kalibrr", "kalibrr.com", "https://www.kalibrr.com/"),
    ("techinasia", "Tech in Asia", "techinasia.com", "https://www.techinasia.com/jobs"),
)
_MARKERS = {"jobstreet": ("name_contains_value", "is.authenticated", "true")}


def upgrade() -> None:
    op.create_table(
        "assistant_outbox",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.String(), nullable=False),
        sa.Column("idempotency_key", sa.String(), nullable=False),
        sa.Column("data", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("number", name=op.f("pk_assistant_outbox")),
    )
    with op.batch_alter_table("assistant_outbox", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_assistant_outbox_user_id"), ["user_id"], unique=False)

    portals = op.create_table(
        "job_portals",
        sa.Column("slug", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("domain", sa.String(), nullable=False),
        sa.Column("url", sa.String(), nullable=False),
        sa.Column("marker_type", sa.String(), nullable=False),
        sa.Column("marker_name", sa.String(), nullable=False),
        sa.Column("marker_value", sa.String(), nullable=False),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.Column("sort_order", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("slug", name=op.f("pk_job_portals")),
    )
    op.create_table(
        "assistant_turns",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("user_id", sa.String(), nullable=False),
        sa.Column("session_id", sa.String(), nullable=False),
        sa.Column(
            "kind",
            sa.Enum("chat", "daily", name="turnkind", native_enum=False, length=32),
            nullable=False,
        ),
        sa.Column(
            "state",
            sa.Enum(
                "queued",
                "running",
                "done",
                "failed",
                "stopped",
                name="turnstate",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("message", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("activities", sa.JSON(), nullable=False),
        sa.Column("question", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("error", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name=op.f("fk_assistant_turns_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("number", name=op.f("pk_assistant_turns")),
    )
    with op.batch_alter_table("assistant_turns", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_assistant_turns_session_id"), ["session_id"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_assistant_turns_state_user_id"), ["state", "user_id"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_assistant_turns_user_id_created_at"),
            ["user_id", "created_at"],
            unique=False,
        )

    op.create_table(
        "assistant_uploads",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("user_id", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name=op.f("fk_assistant_uploads_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_assistant_uploads")),
    )
    with op.batch_alter_table("assistant_uploads", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_assistant_uploads_user_id"), ["user_id"], unique=False)

    op.create_table(
        "assistants",
        sa.Column("user_id", sa.String(), nullable=False),
        sa.Column("base_url", sa.String(), nullable=False),
        sa.Column("api_key", sa.String(), nullable=False),
        sa.Column("vnc_url", sa.String(), nullable=False),
        sa.Column("vnc_secret", sa.String(), nullable=False),
        sa.Column("daily_quota", sa.Integer(), nullable=True),
        sa.Column("max_quota", sa.Integer(), nullable=True),
        sa.Column("token", sa.String(), nullable=False),
        sa.Column("token_hash", sa.String(), nullable=False),
        sa.Column("session_id", sa.String(), nullable=False),
        sa.Column("next_run_at", sa.DateTime(), nullable=True),
        sa.Column("retries", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name=op.f("fk_assistants_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("user_id", name=op.f("pk_assistants")),
        sa.UniqueConstraint("token_hash", name=op.f("uq_assistants_token_hash")),
    )
    with op.batch_alter_table("assistants", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_assistants_next_run_at"), ["next_run_at"], unique=False
        )

    op.create_table(
        "job_applications",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("user_id", sa.String(), nullable=False),
        sa.Column("portal", sa.String(), nullable=False),
        sa.Column("job_title", sa.String(), nullable=False),
        sa.Column("job_url", sa.String(), nullable=False),
        sa.Column("company", sa.String(), nullable=False),
        sa.Column(
            "status",
            sa.Enum(
                "queued",
                "submitted",
                "failed",
                "skipped",
                "duplicate",
                name="applicationstatus",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("applied_at", sa.DateTime(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name=op.f("fk_job_applications_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_job_applications")),
        sa.UniqueConstraint("user_id", "job_url", name=op.f("uq_job_applications_user_id_job_url")),
    )
    with op.batch_alter_table("job_applications", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_job_applications_user_id_applied_at"),
            ["user_id", "applied_at"],
            unique=False,
        )

    op.create_table(
        "job_portal_logins",
        sa.Column("user_id", sa.String(), nullable=False),
        sa.Column("portal", sa.String(), nullable=False),
        sa.Column(
            "status",
            sa.Enum(
                "connected",
                "disconnected",
                "connecting",
                "expired",
                name="loginstatus",
                native_enum=False,
                length=32,
            ),
            nullable=False,
        ),
        sa.Column("display_name", sa.String(), nullable=True),
        sa.Column("connected_at", sa.DateTime(), nullable=True),
        sa.Column("verified_at", sa.DateTime(), nullable=True),
        sa.Column("note", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name=op.f("fk_job_portal_logins_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("user_id", "portal", name=op.f("pk_job_portal_logins")),
    )
    op.create_table(
        "job_profiles",
        sa.Column("user_id", sa.String(), nullable=False),
        sa.Column("content", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name=op.f("fk_job_profiles_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("user_id", name=op.f("pk_job_profiles")),
    )
    op.create_table(
        "job_reports",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.String(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("content", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name=op.f("fk_job_reports_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("number", name=op.f("pk_job_reports")),
    )
    with op.batch_alter_table("job_reports", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_job_reports_user_id_day"), ["user_id", "day"], unique=False
        )

    rows = [
        (*portal, *_MARKERS.get(portal[0], ("name", "", "")), True, place)
        for place, portal in enumerate(_PORTALS, 1)
    ]
    op.bulk_insert(portals, [dict(zip(portals.c.keys(), row, strict=True)) for row in rows])
