from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from dalang.core.tables import Base


class GridSet(Base):
    """All of one admin's grids, which are saved together."""

    __tablename__ = "grid_sets"

    owner: Mapped[str] = mapped_column(primary_key=True)
    revision: Mapped[int]
    grids: Mapped[list[dict[str, Any]]]
