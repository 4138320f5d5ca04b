"""Wait for something to happen, by the event log's long-poll. It outlasts a server restart."""

import contextlib
import select
import socket
import threading
import time
from collections.abc import Callable, Iterator
from typing import IO, TypeVar

from dalang.cli.client import Client
from dalang.cli.output import Json
from dalang.core.errors import DalangError, Unavailable

T = TypeVar("T")
_HOLD_SECONDS = 60


def retry_delays() -> Iterator[float]:
    yield from (0.05, 0.1, 0.2, 0.4)
    while True:
        yield 1.0


def persistently(call: Callable[[], T]) -> T:
    """Repeat a request that is safe to repeat, for as long as the server is away or busy."""
    delays = retry_delays()
    while True:
        with contextlib.suppress(Unavailable):
            return call()
        time.sleep(next(delays))


class Changes:
    """Wakes its owner after a relevant event, and when the server goes or comes back.

    Make it first and read the state afterwards: then nothing can fall between the two.
    """

    def __init__(self, client: Client, relevant: Callable[[Json], bool]) -> None:
        self._client, self._relevant = client, relevant
        self._cursor: int = client.get("/status")["last_event_id"]
        self._refusal: DalangError | None = None
        # A socket rather than a threading.Event, so that `wait` can watch the keyboard too.
        self._bell, self._ringer = socket.socketpair()
        threading.Thread(target=self._listen, daemon=True).start()

    def __enter__(self) -> "Changes":
        return self

    def __exit__(self, *exception: object) -> None:
        self._bell.close()  # the listener ends when it next rings

    def wait(self, timeout: float | None = None, keyboard: IO[str] | None = None) -> bool:
        """Block until there is news, input or a timeout. Returns whether there was news."""
        sources = [source.fileno() for source in (self._bell, keyboard) if source]
        if self._bell.fileno() not in select.select(sources, [], [], timeout)[0]:
            return False
        self._bell.recv(4096)
        if self._refusal:
            raise self._refusal
        return True

    def _listen(self) -> None:
        with self._ringer, contextlib.suppress(OSError):
            while not self._refusal:
                try:
                    self._follow()
                except DalangError as error:
                    self._refusal = error
                    self._ringer.send(b"!")

    def _follow(self) -> None:
        try:
            events = self._client.get("/events", after=self._cursor, wait=_HOLD_SECONDS)
        except Unavailable:
            self._ringer.send(b"!")
            self._cursor = persistently(lambda: self._client.get("/status"))["last_event_id"]
            self._ringer.send(b"!")
            time.sleep(0.05)  # a stopping server still answers /status
            return
        if events:
            self._cursor = events[-1]["id"]
        if list(filter(self._relevant, events)):  # it is told of each
            self._ringer.send(b"!")
