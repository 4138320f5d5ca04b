from enum import StrEnum
from pathlib import Path

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.core.home import Home
from dalang.core.tables import Base
from dalang.runs.worktrees.api import Worktree


class PreviewState(StrEnum):
    STARTING = "starting"
    LISTENING = "listening"
    STOPPING = "stopping"
    STOPPED = "stopped"
    FAILED = "failed"


MAY_HAVE_PROCESSES = (PreviewState.STARTING, PreviewState.LISTENING, PreviewState.STOPPING)


class Preview(Base):
    __tablename__ = "previews"

    worktree_id: Mapped[str] = mapped_column(
        ForeignKey("worktrees.id", ondelete="CASCADE"), primary_key=True
    )
    #: Set while it should run. Each start gets a new value, so a quick restart is not missed.
    request: Mapped[str | None]
    state: Mapped[PreviewState]
    problem: Mapped[str | None]

    worktree: Mapped[Worktree] = relationship(lazy="selectin")

    def log(self, home: Home) -> Path:
        return self.worktree.log(home).with_suffix(".preview.log")
