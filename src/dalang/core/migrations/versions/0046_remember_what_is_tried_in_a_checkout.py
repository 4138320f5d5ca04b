"""Remember what is tried in a checkout"""

import sqlalchemy as sa
from alembic import op

revision = "0046"
down_revision = "0045"


def upgrade() -> None:
    op.create_table(
        "tryouts",
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("task_id", sa.String(), nullable=False),
        sa.Column("checkout", sa.String(), nullable=False),
        sa.Column(
            "state",
            sa.Enum(
                "applying", "applied", "undoing", name="trystate", native_enum=False, length=32
            ),
            nullable=False,
        ),
        sa.Column("plan", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("confirmed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name=op.f("fk_tryouts_project_id"), onupdate="CASCADE"
        ),
        sa.PrimaryKeyConstraint("project_id", name=op.f("pk_tryouts")),
    )
    op.add_column(
        "runs", sa.Column("forks", sa.Boolean(), server_default=sa.text("0"), nullable=False)
    )
