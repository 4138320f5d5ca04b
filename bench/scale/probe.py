"""How long the server's event loop is kept from answering."""

import multiprocessing
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.sharedctypes import Synchronized

from websockets.sync.client import connect

from tests.support.server import Server


def socket_to(url: str, token: str, path: str) -> connect:
    headers = {"Authorization": f"Bearer {token}"}
    return connect(f"ws{url[4:]}/api{path}", additional_headers=headers, proxy=None, max_queue=None)


def _ping(url: str, token: str, longest: Synchronized) -> None:
    with socket_to(url, token, "/events") as socket:
        longest.value = 0
        while True:
            began = time.perf_counter()
            socket.ping().wait()
            longest.value = max(longest.value, (time.perf_counter() - began) * 1000)
            time.sleep(0.01)


@contextmanager
def longest_stall(server: Server) -> Iterator[Synchronized]:
    """In ms: the slowest reply to a WebSocket ping, sent 100 times a second by another process.

    Time that either side waited for a core counts too, so this is an upper bound.
    """
    spawning = multiprocessing.get_context("spawn")
    longest = spawning.Value("d", -1)
    prober = spawning.Process(target=_ping, args=(server.url, server.token, longest))
    prober.start()
    try:
        while longest.value < 0 and prober.is_alive():
            time.sleep(0.05)
        yield longest
        assert prober.is_alive(), "the probe ended early"
    finally:
        prober.kill()
        prober.join()
