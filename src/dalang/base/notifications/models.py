from datetime import datetime
from enum import StrEnum

from sqlalchemy.orm import Mapped, mapped_column

from dalang.core.tables import Identified


class Level(StrEnum):
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"


class Notification(Identified):
    __tablename__ = "notifications"

    key: Mapped[str] = mapped_column(unique=True)
    level: Mapped[Level]
    title: Mapped[str]
    body: Mapped[str]
    project_id: Mapped[str | None]
    task_id: Mapped[str | None]
    run_id: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(index=True)
    read_at: Mapped[datetime | None]
