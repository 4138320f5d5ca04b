"""Add disabled users, the use of tokens, and the audit log"""

import json

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"

#: What these allowed before the narrower capabilities were split off.
_SPLIT = {
    ("projects:read",): ("docs:read",),
    ("projects:write",): ("docs:write", "lead:write"),
    ("projects:read", "tasks:read"): ("ide:read",),
    ("runs:read",): ("agents:read", "crew:read"),
    ("runs:read", "tasks:read"): ("lead:read",),
    ("runs:write",): ("crew:write",),
    ("settings:read",): ("agents:read",),
    ("settings:write",): ("agents:write",),
}


def upgrade() -> None:
    op.add_column(
        "users", sa.Column("disabled", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    op.add_column("tokens", sa.Column("last_used_at", sa.DateTime(), nullable=True))
    op.add_column("tokens", sa.Column("address", sa.String(), nullable=True))
    op.add_column("events", sa.Column("via", sa.String(), nullable=True))
    op.create_index("ix_events_audited", "events", ["id"], sqlite_where=sa.text("via IS NOT NULL"))

    connection = op.get_bind()
    limited = "SELECT id, capabilities FROM tokens WHERE capabilities IS NOT NULL"
    for token_id, stored in connection.exec_driver_sql(limited).all():
        held = set(json.loads(stored))
        gained = {name for old, new in _SPLIT.items() if held.issuperset(old) for name in new}
        connection.exec_driver_sql(
            "UPDATE tokens SET capabilities = ? WHERE id = ?",
            (json.dumps(sorted(held | gained)), token_id),
        )
