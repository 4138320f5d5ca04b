from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint, false
from sqlalchemy.orm import Mapped, MappedColumn, mapped_column

from dalang.agents.base import PermissionMode
from dalang.core.tables import Base
from dalang.system.git import Git


class Project(Base):
    __tablename__ = "projects"
    __table_args__ = (UniqueConstraint("path", "subfolder"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    path: Mapped[str]
    #: The part of the repository in which its commands run. Empty for the whole.
    subfolder: Mapped[str] = mapped_column(default="", server_default="")
    #: The `.git` folder that all of the repository's worktrees share.
    git_dir: Mapped[str]
    #: Where it was added from, if `path` holds no files: it is bare, or a separate git folder.
    checkout: Mapped[str | None]
    #: None: the repository's default branch, resolved each time.
    base_branch: Mapped[str | None]
    #: For the names of its tasks' branches. None: `dalang/{id}`.
    branch_template: Mapped[str | None]
    agent: Mapped[str | None]
    #: None until it is chosen.
    permission_mode: Mapped[PermissionMode | None]
    push_branches: Mapped[bool] = mapped_column(default=False, server_default=false())
    #: Commands set in Dalang. They win over those in the repository's file.
    commands: Mapped[dict[str, Any]] = mapped_column(default=dict)
    #: Commands from that file, exactly as the user saw and accepted them.
    accepted: Mapped[dict[str, Any]] = mapped_column(default=dict)
    #: The variables of the user's shell, as JSON sealed by `core.vault`. They stay on this machine.
    sealed_shell: Mapped[str | None]
    shell_taken_at: Mapped[datetime | None]
    shell_taken_in: Mapped[str | None]
    shell_is_from_inside: Mapped[bool] = mapped_column(default=False, server_default=false())
    created_at: Mapped[datetime]
    #: A removed project keeps its history, and gets it back if it is added again.
    removed_at: Mapped[datetime | None]

    @property
    def is_cloned(self) -> bool:
        """False for one that another machine added, until it is added here too."""
        return bool(self.git_dir)

    @property
    def folder(self) -> Path:
        """Where the user's own files are."""
        return Path(self.checkout if self.checkout and Path(self.checkout).is_dir() else self.path)

    @property
    def recipe_file(self) -> str:
        return str(PurePosixPath(self.subfolder or "", ".dalang/project.toml"))

    @property
    def git(self) -> Git:
        return Git(Path(self.path))


def project_key() -> MappedColumn[str]:
    return mapped_column(ForeignKey("projects.id", onupdate="CASCADE"), index=True)
