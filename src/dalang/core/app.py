"""One running instance: its home, database, event log and background work."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

from sqlalchemy.orm import Session

from dalang.core.area_loader import AreaLoader
from dalang.core.areas import Area
from dalang.core.clock import Clock, system_clock
from dalang.core.database import Committed, Database
from dalang.core.errors import Unavailable
from dalang.core.event_log import EventLog
from dalang.core.failures import StepFailure, cause_of, log_failure, report
from dalang.core.home import Home
from dalang.core.logs import log
from dalang.core.migrate import migrate
from dalang.core.plugins import Feature, Point
from dalang.core.reconcile import ReconcileLoop
from dalang.core.settings import Settings
from dalang.core.unit_of_work import UnitOfWork

T = TypeVar("T")

Step = Callable[["App"], Awaitable[None]]
#: Awaited in order when their area is loaded, before any of its requests or reconcilers. One that
#: raises is reported, and the loading goes on: live runs need their server.
STARTUP: Point[Step] = Point("startup steps")


class App:
    def __init__(
        self, home: Home, areas: Sequence[Area], *more: Feature, clock: Clock = system_clock
    ) -> None:
        self.home, self.clock = home, clock
        self.settings = Settings(home.config, areas)
        self.areas = AreaLoader(self, areas, more)
        #: Replaced whole when an area is loaded, so a transaction sees one set throughout.
        self.plugins = self.areas.plugins_with()
        self.db = Database(home.database, self._begin, self._publish)
        self.events = EventLog(self.db)
        self.reconcilers = ReconcileLoop(self)
        #: Where a browser on this machine reaches the server, once it listens.
        self.url = ""
        #: Likewise for the public origin, if it is served.
        self.public_url = ""
        #: Set to ask the server to stop.
        self.stopping = asyncio.Event()
        self._steps_taken: set[Step] = set()
        self._resources: dict[object, Any] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self._locks: WeakValueDictionary[tuple[str, ...], asyncio.Lock] = WeakValueDictionary()

    def resource(self, make: Callable[["App"], T]) -> T:
        """A feature's in-memory state, made once per app."""
        if make not in self._resources:
            self._resources[make] = make(self)
        return cast(T, self._resources[make])

    def lock(self, *name: str) -> asyncio.Lock:
        """The lock of this name. It exists only while someone holds or awaits it."""
        return self._locks.setdefault(name, asyncio.Lock())

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Background work that ends with the app."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._reap)
        return task

    def write_behind(self, work: Callable[[UnitOfWork], object]) -> None:
        """For bookkeeping that must neither hold a request up nor fail it."""

        async def write() -> None:
            with suppress(Unavailable):
                await self.db.write(work)

        self.spawn(write())

    @asynccontextmanager
    async def running(self, *, reconcile: bool = True) -> AsyncIterator["App"]:
        """Without `reconcile` nothing happens by itself, and the caller runs the steps."""
        self.home.create()
        migrate(self.home, self.clock())
        try:
            await self.events.open()
            await self.areas.boot()
            if reconcile:
                self.spawn(self.reconcilers.run())
                await asyncio.sleep(0)  # it must be listening before the first event
            yield self
        finally:
            while self._tasks:
                for task in self._tasks:
                    task.cancel()
                await asyncio.wait(self._tasks)
            self.db.close()

    async def take_startup_steps(self) -> None:
        """Those that have not been taken yet."""
        for step in self.plugins.get(STARTUP):
            if step in self._steps_taken:
                continue
            self._steps_taken.add(step)
            try:
                await step(self)
            except Exception as error:
                log_failure("startup_step_failed", error, step=step.__module__)
                await report(self, StepFailure("start-up", "", cause_of(error), is_retried=False))

    def _begin(self, session: Session) -> UnitOfWork:
        return UnitOfWork(session, self.clock(), self.home, self.settings, self.plugins)

    def _publish(self, committed: Committed) -> None:
        self.events.publish(committed)

    def _reap(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("background_task_failed", exc_info=error)
