from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from dalang.core.tables import Base


class DocsIndex(Base):
    """The index that was chosen for a project. Its documents are never stored."""

    __tablename__ = "docs_indexes"

    project_id: Mapped[str] = mapped_column(
        ForeignKey("projects.id", onupdate="CASCADE"), primary_key=True
    )
    path: Mapped[str]
