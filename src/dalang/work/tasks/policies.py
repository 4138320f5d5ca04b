"""Where and how tasks land. That also decides where they start, so it is kept below the queue."""

from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from dalang.base.projects.api import project_key
from dalang.core.tables import Identified


class Method(StrEnum):
    MERGE = "merge"
    SQUASH = "squash"
    REBASE = "rebase"


class Destination(StrEnum):
    LOCAL = "local"
    ORIGIN = "origin"
    PULL_REQUEST = "pull-request"


class AutoMerge(StrEnum):
    OFF = "off"
    DEFAULT_BRANCH = "default-branch"
    BRANCH = "branch"


class Repairer(StrEnum):
    NOBODY = "off"
    AGENT = "agent"
    CONFLICT_RUN = "conflict-run"


class Policy(Identified):
    """How a project's tasks land, or one task. What is None is inherited."""

    __tablename__ = "landing_policies"

    project_id: Mapped[str] = project_key()
    task_id: Mapped[str | None] = mapped_column(ForeignKey("tasks.id"), unique=True)
    auto: Mapped[AutoMerge | None]
    branch: Mapped[str | None]
    destination: Mapped[Destination | None]
    method: Mapped[Method | None]
    delete_branch: Mapped[bool | None]
    repair: Mapped[Repairer | None]
