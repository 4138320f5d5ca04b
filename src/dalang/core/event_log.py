"""Following the event log: by cursor, or by waiting for a condition that an event may change."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

import sqlalchemy as sa

from dalang.core.database import Committed, Database
from dalang.core.events import Event, EventRow, LoggedEvent
from dalang.core.races import cut_short
from dalang.core.unit_of_work import UnitOfWork

T = TypeVar("T")
BATCH = 500
_KEPT_IN_MEMORY = 1000


class EventLog:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._recent: deque[LoggedEvent] = deque(maxlen=_KEPT_IN_MEMORY)
        self._listeners: list[Callable[[Event], None]] = []
        self._grown = asyncio.Event()
        self.last_id = 0

    async def open(self) -> None:
        newest = sa.select(sa.func.max(EventRow.id))
        self.last_id = await self._db.read(lambda uow: uow.session.scalar(newest) or 0)

    def publish(self, committed: Committed) -> None:
        for event, logged in committed:
            self._recent.append(logged)
            self.last_id = logged.id
            for listener in tuple(self._listeners):
                listener(event)
        self._grown.set()
        self._grown = asyncio.Event()

    async def after(self, cursor: int) -> list[LoggedEvent]:
        """The next batch of events past a cursor, in order. Empty when it has caught up."""
        behind = self.last_id - cursor
        if behind <= 0:
            return []
        if behind <= len(self._recent):
            return list(islice(reversed(self._recent), behind))[::-1][:BATCH]
        return await self._db.read(_stored_after, cursor)

    async def next_after(self, cursor: int) -> list[LoggedEvent]:
        """Like `after`, but waits until there is something."""
        while True:
            grown = self._grown
            if batch := await self.after(cursor):
                return batch
            await grown.wait()

    @contextmanager
    def listening(self, listener: Callable[[Event], None]) -> Iterator[None]:
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    async def until(
        self, check: Callable[[], Awaitable[T | None]], relevant: Callable[[Event], bool]
    ) -> T:
        """Run `check` now and after each relevant event, until it returns something."""
        changed = asyncio.Event()
        with self.listening(lambda event: changed.set() if relevant(event) else None):
            while (result := await check()) is None:
                await changed.wait()
                changed.clear()
        return result

    async def unless(
        self,
        work: Coroutine[Any, Any, T],
        called_off: Callable[[], Awaitable[bool]],
        relevant: Callable[[Event], bool],
    ) -> T | None:
        """Run `work`, but cancel it and return None as soon as it is called off."""

        async def check() -> bool | None:
            return await called_off() or None

        working = asyncio.create_task(work)
        waiting = asyncio.create_task(self.until(check, relevant))
        await cut_short(working, by=waiting)
        if working.cancelled():
            waiting.result()  # raises if the check failed, which calls nothing off
            return None
        return working.result()


def _stored_after(uow: UnitOfWork, cursor: int) -> list[LoggedEvent]:
    query = sa.select(EventRow).where(EventRow.id > cursor).order_by(EventRow.id).limit(BATCH)
    return [LoggedEvent.model_validate(row) for row in uow.session.scalars(query)]
