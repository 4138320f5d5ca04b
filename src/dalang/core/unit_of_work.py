"""One transaction: its rows, its events and its one reading of the clock."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Generic, TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import Session

from dalang.core.actors import SYSTEM, Actor
from dalang.core.events import SUBSCRIBERS, Event, EventRow
from dalang.core.failures import log_failure
from dalang.core.home import Home
from dalang.core.plugins import Plugins
from dalang.core.settings import Settings
from dalang.core.tables import Base

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True)
class Paging:
    limit: int = 200
    offset: int = 0


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    total: int

    def map(self, convert: Callable[[T], U]) -> "Page[U]":
        return Page([convert(item) for item in self.items], self.total)


@dataclass
class UnitOfWork:
    session: Session
    now: datetime
    home: Home
    settings: Settings
    plugins: Plugins
    recorded: list[tuple[Event, EventRow]] = field(default_factory=list)
    #: Once `tolerate` was called: the errors of the reactions that were left out.
    skipped: list[Exception] | None = None

    def add(self, row: T) -> T:
        """Insert now, so that the row has its id and defaults."""
        self.session.add(row)
        self.session.flush()
        return row

    def record(self, event: Event, by: Actor = SYSTEM) -> None:
        row = EventRow(
            time=self.now,
            type=event.type,
            actor=str(by),
            data=event.model_dump(mode="json", exclude=set(event.subjects())),
            **event.subjects(),
        )
        if by.credential:
            row.via, by.credential.is_on_record = by.credential.label, True
        self.session.add(row)
        self.recorded.append((event, row))
        for subscriber in self.plugins.get(SUBSCRIBERS):
            if isinstance(event, subscriber.event):
                self.react(subscriber.handle, event)

    def tolerate(self) -> list[Exception]:
        """For a fact that is true whatever others make of it, such as a process's end.

        From here on, a reaction that raises is undone by itself, and its error joins this list.
        """
        self.skipped = []
        return self.skipped

    def react(self, handle: Callable[["UnitOfWork", T], object], fact: T) -> None:
        if self.skipped is None:
            handle(self, fact)
            return
        recorded = len(self.recorded)
        try:
            with self.session.begin_nested():
                handle(self, fact)
        except sa.exc.OperationalError:
            raise  # the database is at fault, and the whole transaction is worth another try
        except Exception as error:
            log_failure("reaction_failed", error, handler=handle.__module__)
            del self.recorded[recorded:]
            self.skipped.append(error)

    def count(self, model: type[Base], *where: sa.ColumnExpressionArgument[bool]) -> int:
        return self.session.scalar(sa.select(sa.func.count()).select_from(model).where(*where)) or 0

    def page(self, query: sa.Select[T], paging: Paging, most_counted: int | None = None) -> Page[T]:
        """With `most_counted`, the total stops that far past the offset."""
        rows = list(self.session.scalars(query.limit(paging.limit).offset(paging.offset)))
        if len(rows) < paging.limit and (rows or not paging.offset):
            return Page(rows, paging.offset + len(rows))
        counted = query.order_by(None).limit(most_counted and paging.offset + most_counted)
        count = sa.select(sa.func.count()).select_from(counted.subquery())
        return Page(rows, self.session.scalar(count) or 0)
