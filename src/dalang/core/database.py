"""SQLite. A transaction is a plain function, so none can stay open across a subprocess."""

import asyncio
import sqlite3
import threading
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from contextvars import copy_context
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import Session
from sqlalchemy.util import LRUCache

from dalang.core.errors import Unavailable
from dalang.core.events import Event, LoggedEvent
from dalang.core.receipts import note_write
from dalang.core.unit_of_work import UnitOfWork

P = ParamSpec("P")
T = TypeVar("T")
Committed = list[tuple[Event, LoggedEvent]]

LOCK_WAIT_SECONDS = 5
_READERS = 3
_LOCKED = "The database is locked by another program. Nothing was changed; close it and try again."
_FULL = "The disk is full or failing. Nothing was changed; free some space and try again."


class StorageUnavailable(Unavailable):
    code = "storage_unavailable"


# Compiling a query is slow, and serves only the dialect that did it. So all engines share one.
with sa.create_engine("sqlite://", poolclass=sa.NullPool).connect() as _first:
    _DIALECT = _first.dialect  # connecting has told it SQLite's version
_COMPILED: LRUCache[Any, Any] = LRUCache(2000)  # room for every query of every feature


def open_engine(path: Path, *, writable: bool, foreign_keys: bool = True) -> sa.Engine:
    url = sa.URL.create("sqlite", database=str(path))
    engine = sa.Engine(
        sa.create_engine(url, connect_args={"timeout": LOCK_WAIT_SECONDS}).pool,
        _DIALECT,
        url,
        execution_options={"compiled_cache": _COMPILED},
        hide_parameters=True,  # they would put prompts and tokens into logged tracebacks
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        connection.isolation_level = None  # we send BEGIN ourselves, so it covers DDL and reads
        if writable:
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA synchronous = FULL")  # a reply outlives a power cut
            connection.execute(f"PRAGMA foreign_keys = {int(foreign_keys)}")
        else:
            connection.execute("PRAGMA query_only = ON")
            connection.execute("PRAGMA cache_size = -16000")  # KiB: the index of a long list
        connection.create_function("casefold", 1, str.casefold, deterministic=True)

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writable else "BEGIN")

    return engine


class Database:
    """Writes take turns on one thread, so events are numbered in the order of their commits."""

    def __init__(
        self,
        path: Path,
        begin: Callable[[Session], UnitOfWork],
        publish: Callable[[Committed], None],
    ) -> None:
        self._begin, self._publish = begin, publish
        self._writing = open_engine(path, writable=True)
        self._reading = open_engine(path, writable=False)
        self._writer = ThreadPoolExecutor(1, "db-write")
        self._readers = ThreadPoolExecutor(_READERS, "db-read")
        self._found_locked = 0.0

    async def write(
        self, work: Callable[Concatenate[UnitOfWork, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Commit `work` and its events together, or neither."""
        loop, asked = asyncio.get_running_loop(), time.monotonic()

        def transact() -> T:
            if self._found_locked > asked + LOCK_WAIT_SECONDS / 2:
                raise StorageUnavailable(_LOCKED)  # it has already waited, behind another write
            with Session(self._writing, expire_on_commit=False) as session, session.begin():
                uow = self._begin(session)
                result = work(uow, *args, **kwargs)
                note_write(uow)
            if uow.recorded:
                logged = [(event, LoggedEvent.model_validate(row)) for event, row in uow.recorded]
                # From this thread, so that followers hear of it even if the caller has gone.
                loop.call_soon_threadsafe(self._publish, logged)
            return result

        return await loop.run_in_executor(
            self._writer, copy_context().run, self._explained, transact
        )

    async def read(
        self, work: Callable[Concatenate[UnitOfWork, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work` on one consistent view. Rows that it returns are detached copies."""

        def transact() -> T:
            with Session(self._reading) as session:
                return work(self._begin(session), *args, **kwargs)

        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(
            self._readers, copy_context().run, self._explained, transact
        )

    @asynccontextmanager
    async def paused(self) -> AsyncIterator[None]:
        """No transaction runs meanwhile: each thread is given nothing to do but wait."""
        loop = asyncio.get_running_loop()
        idle, resumed = asyncio.Semaphore(0), threading.Event()

        def wait() -> None:
            loop.call_soon_threadsafe(idle.release)
            resumed.wait()

        try:
            for threads in (self._writer, *[self._readers] * _READERS):
                threads.submit(wait)
                await idle.acquire()
            yield
        finally:
            resumed.set()

    def close(self) -> None:
        self._readers.shutdown(cancel_futures=True)
        self._writer.shutdown(cancel_futures=True)
        self._reading.dispose()
        self._writing.dispose()

    def _explained(self, transact: Callable[[], T]) -> T:
        try:
            return transact()
        except sa.exc.OperationalError as error:
            code = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                self._found_locked = time.monotonic()
                raise StorageUnavailable(_LOCKED) from error
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise StorageUnavailable(_FULL) from error
            raise
