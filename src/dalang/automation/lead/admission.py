"""One queue for every way in, so that none starves the others."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import datetime

from dalang.automation.lead.settings import LeadSettings
from dalang.core.app import App
from dalang.core.errors import Unavailable

MOST_WAITING = 100


class Busy(Unavailable):
    code = "lead_busy"


class Admission:
    """Not a semaphore, since its size is a setting that applies at once."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._waiting: deque[asyncio.Event] = deque()
        self.deciding = 0

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    @asynccontextmanager
    async def turn(self, run_id: str | None = None) -> AsyncIterator[None]:
        """A run has one turn at a time."""
        if self.waiting >= MOST_WAITING:
            raise Busy(f"{MOST_WAITING} decisions are waiting for the lead. Try again later.")
        seconds = self._app.settings.of(LeadSettings).queue_wait
        async with AsyncExitStack() as held:
            try:
                async with asyncio.timeout(seconds):
                    if run_id:
                        await held.enter_async_context(self._app.lock("lead", run_id))
                    self._waiting.append(ticket := asyncio.Event())
                    held.callback(self._leave, ticket)
                    self._admit()
                    await ticket.wait()
            except TimeoutError:
                raise Busy(f"The lead was busy for {seconds:g} s. Try again later.") from None
            yield

    def _leave(self, ticket: asyncio.Event) -> None:
        if ticket.is_set():
            self.deciding -= 1
        else:
            self._waiting.remove(ticket)
        self._admit()

    def _admit(self) -> None:
        while self._waiting and self.deciding < self._app.settings.of(LeadSettings).max_concurrent:
            self.deciding += 1
            self._waiting.popleft().set()


@dataclass
class _Bucket:
    burst: int
    per_second: float
    seen: datetime
    used: float = 0

    def wait(self, now: datetime) -> float:
        drained = max(0, (now - self.seen).total_seconds()) * self.per_second
        self.used, self.seen = max(0, self.used - drained), now
        return max(0, (self.used + 1 - self.burst) / self.per_second)


class Rates:
    """How often runs may call on the lead: each of them, and all together."""

    def __init__(self, app: App) -> None:
        self._clock = app.clock
        self._all = _Bucket(20, 2, app.clock())
        self._by_run: dict[str, _Bucket] = {}

    def take(self, run_id: str) -> float:
        """0 if it may go ahead; else the seconds until it may."""
        now = self._clock()
        buckets = (self._all, self._by_run.setdefault(run_id, _Bucket(5, 0.1, now)))
        if not (wait := max(bucket.wait(now) for bucket in buckets)):
            for bucket in buckets:
                bucket.used += 1
        return wait

    def prune(self) -> None:
        now = self._clock()
        self._by_run = {run: b for run, b in self._by_run.items() if b.wait(now) or b.used}
