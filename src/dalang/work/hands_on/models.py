from enum import StrEnum
from pathlib import Path
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from dalang.core.home import Home
from dalang.core.tables import Base


class TryState(StrEnum):
    APPLYING = "applying"
    APPLIED = "applied"
    UNDOING = "undoing"


class Tryout(Base):
    """A task's work in one of the user's checkouts. A project has one at most."""

    __tablename__ = "tryouts"

    project_id: Mapped[str] = mapped_column(
        ForeignKey("projects.id", onupdate="CASCADE"), primary_key=True
    )
    id: Mapped[str]
    task_id: Mapped[str]
    checkout: Mapped[str]
    state: Mapped[TryState]
    #: A `try_files.Plan`.
    plan: Mapped[dict[str, Any]]
    #: A person agreed that edits which clash with the undo are moved out of the checkout.
    confirmed: Mapped[bool] = mapped_column(default=False)

    def folder(self, home: Home) -> Path:
        """It has each file as it was `before`, and as it is `tried`."""
        return home.records / f"try-{self.id}"

    def copies(self, home: Home) -> Path:
        """For what an undo takes out of the checkout. It never expires."""
        return home.backups / f"try-{self.id}"
