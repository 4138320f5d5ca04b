"""Record who made each credential, as far as the audit log still knows"""

import json

import sqlalchemy as sa
from alembic import op

revision = "0035"
down_revision = "0034"

#: By the event that tells of its making: the table, its key, and the event's field for that key.
_KINDS = {
    "token.added": ("tokens", "id", "token_id"),
    "machine.invited": ("machine_invitations", "name", "name"),
    "relay.granted": ("relay_grants", "machine", "machine"),
    "webhook.changed": ("webhooks", "id", "webhook_id"),
    "assistant.changed": ("assistants", "user_id", "user_id"),
}
_EVENTS = sa.text(
    "SELECT type, actor, via, data, users.id FROM events"
    # A later account with the same email is someone else.
    " LEFT JOIN users ON actor = 'user:' || email AND users.created_at <= time"
    " WHERE type IN :types AND (actor = 'owner' OR actor LIKE 'user:%') ORDER BY events.id"
).bindparams(sa.bindparam("types", list(_KINDS), expanding=True))


def upgrade() -> None:
    connection = op.get_bind()
    found: dict[tuple[str, str], dict[str, str]] = {}
    for kind, actor, via, data, user_id in connection.execute(_EVENTS).all():
        made = kind, json.loads(data)[_KINDS[kind][2]]
        if kind.endswith(".changed") and made in found:
            continue  # only the first change made it
        makers = {} if actor == "owner" else {user_id or f"removed {actor}": actor[5:]}
        match (via or "").split():
            case ["token", token_id, *_]:
                makers |= found.get(("token.added", token_id), {})
        found[made] = makers

    for table, _, _ in _KINDS.values():
        op.add_column(table, sa.Column("makers", sa.JSON(), nullable=True))
    for (kind, key), makers in found.items():
        table, column, _ = _KINDS[kind]
        connection.exec_driver_sql(
            f"UPDATE {table} SET makers = ? WHERE {column} = ?", (json.dumps(makers), key)
        )
