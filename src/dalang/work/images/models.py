from datetime import datetime
from pathlib import Path

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from dalang.core.home import Home
from dalang.core.tables import Identified


class Image(Identified):
    __tablename__ = "task_images"

    task_id: Mapped[str] = mapped_column(ForeignKey("tasks.id", ondelete="CASCADE"), index=True)
    #: Both the file's suffix and the subtype of its media type.
    format: Mapped[str]
    created_at: Mapped[datetime]

    def path(self, home: Home) -> Path:
        return home.root / "images" / f"{self.id}.{self.format}"
