"""Let projects share a repository, and tasks read other projects"""

import sqlalchemy as sa
from alembic import op

revision = "0048"
down_revision = "0047"


def upgrade() -> None:
    with op.batch_alter_table("projects") as projects:
        projects.add_column(sa.Column("subfolder", sa.String(), server_default="", nullable=False))
        projects.drop_constraint("uq_projects_path", type_="unique")
        projects.create_unique_constraint("uq_projects_path_subfolder", ["path", "subfolder"])
    op.create_table(
        "readings",
        sa.Column("task_id", sa.String(), nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["task_id"], ["tasks.id"], name="fk_readings_task_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name="fk_readings_project_id", onupdate="CASCADE"
        ),
        sa.PrimaryKeyConstraint("task_id", "project_id", name="pk_readings"),
    )
    op.create_index("ix_readings_project_id", "readings", ["project_id"])
