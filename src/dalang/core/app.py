"""One running instance: its home, database, event log and background work."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

from sqlalchemy.orm import Session

from dalang.core.clock import Clock, system_clock
from dalang.core.database import Committed, Database
from dalang.core.errors import Unavailable
from dalang.core.event_log import EventLog
from dalang.core.failures import StepFailure, cause_of, log_failure, report
from dalang.core.home import Home
from dalang.core.logs import log
from dalang.core.migrate import migrate
from dalang.core.plugins import Feature, Plugins, Point
from dalang.core.reconcile import ReconcileLoop
from dalang.core.settings import SETTINGS, Settings
from dalang.core.unit_of_work import UnitOfWork

T = TypeVar("T")

#: Raising refuses the boot.
BOOT_GATES: Point[Callable[["App"], Awaitable[None]]] = Point("boot gates")
#: Awaited in order at boot, before any request or reconciler. One that raises is reported, and the
#: boot goes on: live runs need their server.
STARTUP: Point[Callable[["App"], Awaitable[None]]] = Point("startup steps")


class App:
    def __init__(self, home: Home, features: Iterable[Feature], clock: Clock = system_clock):
        self.home, self.clock = home, clock
        self.plugins = Plugins(features)
        self.settings = Settings(home.config, self.plugins.get(SETTINGS))
        self.db = Database(home.database, self._begin, self._publish)
        self.events = EventLog(self.db)
        self.reconcilers = ReconcileLoop(self)
        #: Where a browser on this machine reaches the server, once it listens.
        self.url = ""
        #: Likewise for the public origin, if it is served.
        self.public_url = ""
        #: Set to ask the server to stop.
        self.stopping = asyncio.Event()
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
            for gate in self.plugins.get(BOOT_GATES):
                await gate(self)
            for step in self.plugins.get(STARTUP):
                await self._take_startup_step(step)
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

    async def _take_startup_step(self, step: Callable[["App"], Awaitable[None]]) -> None:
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
