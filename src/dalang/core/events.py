"""Events: facts that are committed with the change they describe."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, ClassVar, TypedDict, TypeVar

from pydantic import BaseModel, ConfigDict
from sqlalchemy import Index, text
from sqlalchemy.orm import Mapped, mapped_column

from dalang.core.plugins import Point
from dalang.core.tables import Base
from dalang.core.validation import Output

if TYPE_CHECKING:
    from dalang.core.unit_of_work import UnitOfWork


class Subjects(TypedDict):
    """What an event is about."""

    project_id: str | None
    task_id: str | None
    run_id: str | None


class Event(BaseModel):
    """One class per fact. `type` is `<subject>.<what happened>` and never changes."""

    model_config = ConfigDict(frozen=True, defer_build=True)
    type: ClassVar[str]

    project_id: str | None = None
    task_id: str | None = None
    run_id: str | None = None

    def subjects(self) -> Subjects:
        return Subjects(project_id=self.project_id, task_id=self.task_id, run_id=self.run_id)


class EventRow(Base):
    __tablename__ = "events"
    # Numbers are never reused, even after old rows expire: followers keep them as cursors.
    __table_args__ = (
        Index("ix_events_audited", "id", "type", "via", sqlite_where=text("via IS NOT NULL")),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    time: Mapped[datetime]
    type: Mapped[str]
    actor: Mapped[str]
    #: The credential of the request that caused it. Those that have one are the audit log.
    via: Mapped[str | None]
    project_id: Mapped[str | None]
    task_id: Mapped[str | None] = mapped_column(index=True)
    run_id: Mapped[str | None] = mapped_column(index=True)
    data: Mapped[dict[str, Any]]


class LoggedEvent(Output):
    id: int
    time: datetime
    type: str
    actor: str
    project_id: str | None
    task_id: str | None
    run_id: str | None
    data: dict[str, Any]


E = TypeVar("E", bound=Event)


@dataclass(frozen=True)
class Subscriber:
    event: type[Event]
    handle: Callable[["UnitOfWork", Any], object]


def on(event: type[E], handle: Callable[["UnitOfWork", E], object]) -> Subscriber:
    """React inside the event's own transaction, so the reaction happens exactly once."""
    return Subscriber(event, handle)


SUBSCRIBERS: Point[Subscriber] = Point("event subscribers")
