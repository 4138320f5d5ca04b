"""The assistant gateway: how soon it accepts, what it adds to a stream, and whether it grows."""

import asyncio
import gc
import json
import multiprocessing
import os
import random
import socket
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path

import aiohttp
import uvloop
from aiohttp import web

from bench.measures import Row
from dalang.assistant import chat, service, turns
from dalang.assistant.events import Announced
from dalang.assistant.schemas import Provisioning
from dalang.core.actors import OWNER
from tests.support.gateway import DONE, HOST_SECRET, host_token, says
from tests.support.in_process import app_at
from tests.support.server import Server

USERS = int(os.environ.get("BENCH_USERS", 500))
TURNS = int(os.environ.get("BENCH_TURNS", 10_000))
_STREAM_SECONDS, _RAMP_SECONDS, _PAUSE = 20, 10, 0.1


def _p95(samples: list[float]) -> float:
    return statistics.quantiles(samples, n=20)[-1]


def _serve_upstream(listener: socket.socket) -> None:
    """A message is a number of deltas. Each delta is the time at which it was sent."""

    async def complete(request: web.Request) -> web.StreamResponse:
        count = int((await request.json())["messages"][-1]["content"])
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for number in range(count):
            await asyncio.sleep(_PAUSE if number else 0)
            await response.write(says(f"{time.time()} "))
        await response.write(DONE)
        return response

    upstream = web.Application()
    upstream.router.add_post("/v1/chat/completions", complete)
    web.run_app(upstream, sock=listener, print=None, access_log=None, loop=uvloop.new_event_loop())


@contextmanager
def _upstream(server: Server) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0), backlog=2048) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        process = multiprocessing.Process(target=_serve_upstream, args=(listener,))
        process.start()
    settings = {"hermes_url": url, "jwt_secret": HOST_SECRET, "messages_per_minute": 10**6}
    server.configure(assistant=settings)
    try:
        yield url
    finally:
        process.kill()
        process.join()


class _User:
    def __init__(self, server: Server, http: aiohttp.ClientSession, name: str) -> None:
        server.post("/assistants", email=f"{name}@example.com", user_id=name)
        self._url, self._http = server.url, http
        self._headers = {"Authorization": f"Bearer {host_token(name)}"}

    async def call(self, method: str, path: str, **body: str) -> tuple[float, dict[str, str]]:
        began, url = time.perf_counter(), f"{self._url}/api{path}"
        async with self._http.request(
            method, url, json=body or None, headers=self._headers
        ) as reply:
            reply.raise_for_status()
            answer = await reply.json()
        return (time.perf_counter() - began) * 1000, answer

    async def listen(self, sockets: AsyncExitStack) -> None:
        _, token = await self.call("GET", "/v1/realtime/token")
        connecting = self._http.ws_connect(f"{self._url}/connection/websocket")
        self._socket = await sockets.enter_async_context(connecting)
        await self._socket.send_json({"id": 1, "connect": token})
        await self._socket.receive()
        self._ended: asyncio.Queue[list[float] | None] = asyncio.Queue()
        # A socket answers pings only while it is read, and the server drops one that does not.
        sockets.callback(asyncio.create_task(self._read()).cancel)

    async def _read(self) -> None:
        delays: list[float] = []
        try:
            async for frame in self._socket:
                event = frame.json().get("push", {}).get("pub", {}).get("data", {})
                delays += _delays(event.get("delta", ""))
                if event.get("type") == "agent.finished":
                    self._ended.put_nowait(delays if event["ok"] else None)
                    delays = []
        finally:
            self._ended.put_nowait(None)

    async def turn(self, deltas: int) -> tuple[float, list[float]]:
        """The time to the 202, and each delta's delay."""
        accepted, _ = await self.call("POST", "/v1/chat", message=str(deltas))
        delays = await self._ended.get()
        assert delays is not None, "The turn failed, or its socket closed."
        assert len(delays) == deltas
        return accepted, delays


def _delays(stamps: str) -> list[float]:
    return [(time.time() - float(stamp)) * 1000 for stamp in stamps.split()]


def assistant_accept(server: Server, _folder: Path) -> Iterator[Row]:
    async def measure() -> list[tuple[float, float]]:
        async with aiohttp.ClientSession() as http, AsyncExitStack() as sockets:
            await (user := _User(server, http, "one")).listen(sockets)
            return [
                ((await user.turn(1))[0], (await user.call("GET", "/health"))[0])
                for _ in range(201)
            ][1:]

    with _upstream(server):
        accepted, health = (
            _p95(list(column)) for column in zip(*uvloop.run(measure()), strict=True)
        )
    yield Row(
        "A chat message's 202, p95", accepted, "`/api/health`", health, "20 ms", accepted < 20
    )


def assistant_streams(server: Server, _folder: Path) -> Iterator[Row]:
    """Users start within ten seconds and stream for twenty, so all of them overlap."""
    deltas = int(_STREAM_SECONDS / _PAUSE)

    async def directly(http: aiohttp.ClientSession, url: str) -> list[float]:
        await asyncio.sleep(random.uniform(0, _RAMP_SECONDS))
        body, delays = {"messages": [{"content": deltas}]}, []
        async with http.post(f"{url}/v1/chat/completions", json=body) as reply:
            async for line in reply.content:
                if line.startswith(b"data: {"):
                    delays += _delays(json.loads(line[6:])["choices"][0]["delta"]["content"])
        return delays

    async def through(user: _User) -> list[float]:
        await asyncio.sleep(random.uniform(0, _RAMP_SECONDS))
        return (await user.turn(deltas))[1]

    async def measure(url: str) -> list[float]:
        unlimited = aiohttp.TCPConnector(limit=0, force_close=True)
        async with aiohttp.ClientSession(connector=unlimited) as http, AsyncExitStack() as sockets:
            users = [_User(server, http, f"user{number}") for number in range(USERS)]
            for user in users:
                await user.listen(sockets)
            await users[0].turn(1)
            ours = await asyncio.gather(*map(through, users))
            direct = await asyncio.gather(*(directly(http, url) for _ in users))
        return [_p95([delay for each in side for delay in each]) for side in (ours, direct)]

    with _upstream(server) as url:
        ours, direct = uvloop.run(measure(url))
    name = f"A delta's delay, {USERS} users at ten deltas a second each, p95"
    yield Row(name, ours, "reading the upstream", direct, "50 ms more", ours - direct < 50)


def assistant_growth(server: Server, _folder: Path) -> Iterator[Row]:
    """In this process, where tasks and objects can be counted. The warm-up fills every history."""

    async def measure() -> list[tuple[int, int]]:
        async with app_at(server.home).running() as app:
            new = Provisioning(email="one@example.com", user_id="one")
            await service.provision(app, OWNER, new, "")
            ended, counts = asyncio.Event(), []

            def hear(event: object) -> None:
                if isinstance(event, Announced) and event.publications[-1].get("ok"):
                    ended.set()

            with app.events.listening(hear):
                for number in (600, TURNS):
                    for _ in range(number):
                        ended.clear()
                        await chat.submit(
                            app, "one", lambda uow: turns.accept_message(uow, "one", "1")
                        )
                        await asyncio.wait_for(ended.wait(), 30)
                    await asyncio.sleep(1)
                    gc.collect()
                    counts.append((len(asyncio.all_tasks()), sys.getallocatedblocks()))
            return counts

    with _upstream(server):
        server.stop()
        (tasks, blocks), (tasks_after, blocks_after) = uvloop.run(measure())
    after = f"after {TURNS:,} turns"
    yield Row(
        f"Tasks {after}", tasks_after, "before", tasks, "no more", tasks_after <= tasks, "tasks"
    )
    is_flat = blocks_after - blocks < TURNS / 2
    yield Row(
        f"Memory {after}",
        blocks_after,
        "before",
        blocks,
        "under half a block a turn",
        is_flat,
        "blocks",
    )


MEASURES = (assistant_accept, assistant_streams, assistant_growth)
