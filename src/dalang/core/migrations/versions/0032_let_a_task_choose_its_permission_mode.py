"""Let a task choose its permission mode"""

import sqlalchemy as sa
from alembic import op

revision = "0032"
down_revision = "0031"


def upgrade() -> None:
    with op.batch_alter_table("launches", schema=None) as batch_op:
        batch_op.add_column(sa.Column("permission_note", sa.String(), nullable=True))

    with op.batch_alter_table("projects", schema=None) as batch_op:
        batch_op.alter_column("permission_mode", existing_type=sa.VARCHAR(length=32), nullable=True)

    with op.batch_alter_table("runs", schema=None) as batch_op:
        batch_op.add_column(
            sa.Column(
                "permission_mode",
                sa.Enum(
                    "auto",
                    "ask",
                    "edits",
                    "bypass",
                    name="permissionmode",
                    native_enum=False,
                    length=32,
                ),
                nullable=True,
            )
        )

    with op.batch_alter_table("tasks", schema=None) as batch_op:
        batch_op.add_column(
            sa.Column(
                "permission_mode",
                sa.Enum(
                    "auto",
                    "ask",
                    "edits",
                    "bypass",
                    name="permissionmode",
                    native_enum=False,
                    length=32,
                ),
                nullable=True,
            )
        )

    # `edits` was the default, so it counts as chosen only where a change to it is on record.
    op.execute(
        "UPDATE projects SET permission_mode = NULL WHERE permission_mode = 'edits' AND id NOT IN "
        "(SELECT project_id FROM events WHERE type = 'project.changed' "
        "AND project_id IS NOT NULL AND data LIKE '%permission_mode%')"
    )
