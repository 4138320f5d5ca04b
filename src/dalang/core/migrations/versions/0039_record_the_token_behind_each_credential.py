"""Record who made each cron job, and the token that a job or a credential was made with"""

import json

import sqlalchemy as sa
from alembic import op

revision = "0039"
down_revision = "0038"

#: By the event that tells of its making: the table, its key, and the event's field for that key.
_KINDS = {
    "token.added": ("tokens", "id", "token_id"),
    "machine.invited": ("machine_invitations", "name", "name"),
    "relay.granted": ("relay_grants", "machine", "machine"),
    "webhook.changed": ("webhooks", "id", "webhook_id"),
    "assistant.changed": ("assistants", "user_id", "user_id"),
    "cron.changed": ("cron_jobs", "id", "job_id"),
}
_EVENTS = sa.text(
    "SELECT type, via, data FROM events"
    " WHERE type IN :types AND (actor = 'owner' OR actor LIKE 'user:%') ORDER BY id"
).bindparams(sa.bindparam("types", list(_KINDS), expanding=True))
_JOBS = sa.text(
    "SELECT cron_jobs.id, created_by, users.id FROM cron_jobs"
    # A later account with the same email is someone else.
    " LEFT JOIN users ON created_by = 'user:' || email AND users.created_at <= cron_jobs.created_at"
    " WHERE created_by = 'owner' OR created_by LIKE 'user:%'"
)
_EXPIRE_WITH_THEIR_TOKENS = (
    "UPDATE tokens SET expires_at = (SELECT min(other.expires_at) FROM tokens AS other"
    " WHERE other.id = tokens.id OR other.id IN (SELECT key FROM json_each(tokens.made_with)))"
    " WHERE made_with IS NOT NULL"
)


def upgrade() -> None:
    connection = op.get_bind()
    found: dict[tuple[str, str], dict[str, str]] = {}
    for kind, via, data in connection.execute(_EVENTS).all():
        made = kind, json.loads(data)[_KINDS[kind][2]]
        if kind.endswith(".changed") and made in found:
            continue  # only the first change made it
        match (via or "").split(" ", 2):
            case ["token", token_id, name]:
                found[made] = {token_id: name[1:-1]} | found.get(("token.added", token_id), {})
            case _:
                found[made] = {}

    op.add_column("tokens", sa.Column("asked_by", sa.String(), nullable=True))
    op.add_column("cron_jobs", sa.Column("makers", sa.JSON(), nullable=True))
    for table, _, _ in _KINDS.values():
        op.add_column(table, sa.Column("made_with", sa.JSON(), nullable=True))
    for (kind, key), tokens in found.items():
        table, column, _ = _KINDS[kind]
        connection.exec_driver_sql(
            f"UPDATE {table} SET made_with = ? WHERE {column} = ?", (json.dumps(tokens), key)
        )
    connection.exec_driver_sql(_EXPIRE_WITH_THEIR_TOKENS)

    stored = connection.exec_driver_sql("SELECT id, makers FROM tokens WHERE makers IS NOT NULL")
    makers_of_token = {token_id: json.loads(makers) or {} for token_id, makers in stored}
    for job_id, actor, user_id in connection.execute(_JOBS).all():
        makers = {} if actor == "owner" else {user_id or f"removed {actor}": actor[5:]}
        for token_id in found.get(("cron.changed", job_id), {}):
            makers |= makers_of_token.get(token_id, {})
        connection.exec_driver_sql(
            "UPDATE cron_jobs SET makers = ? WHERE id = ?", (json.dumps(makers), job_id)
        )
