"""Sync: an edit's way to another machine, joining a large hub, and many machines at once."""

import asyncio
import json
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

import psutil
from websockets.sync.client import connect as open_socket

from bench.measures import Row, timed
from dalang.core.tables import new_id
from dalang.fleet.machines.connection import Connection
from dalang.fleet.machines.invitations import read_code
from dalang.fleet.machines.link import connect
from dalang.fleet.machines.subjects import LIVE, STORE, record_key
from tests.support.fleet import hub_process, link, wait_synced
from tests.support.repos import Repo
from tests.support.server import Server
from tests.support.waiting import wait_for

RECORDS, MACHINES = 100_000, 50
_WORDS = "Handle the empty cart when a coupon has expired, and say so beside the total. "


def _invite(hub: Server, name: str) -> str:
    return str(hub.post("/machines", name=name)["code"])


@contextmanager
def _second_machine(hub: Server, folder: Path) -> Iterator[Server]:
    hub.post("/hub", name="hub", port=0)
    with closing(Server(folder / "other")) as other:
        yield other.start()


@contextmanager
def _times_of_events(server: Server, kind: str) -> Iterator[list[tuple[float, dict]]]:
    """When each reaches a client of the server's WebSocket."""
    cursor = server.get("/status")["last_event_id"]
    url = f"{server.url.replace('http', 'ws')}/api/events?after={cursor}"
    heard: list[tuple[float, dict]] = []
    with open_socket(url, additional_headers={"Authorization": f"Bearer {server.token}"}) as socket:

        def listen() -> None:
            for message in socket:
                if (event := json.loads(message)).get("type") == kind:
                    heard.append((time.perf_counter(), event))

        threading.Thread(target=listen, daemon=True).start()
        yield heard


def _p95(seconds: list[float]) -> float:
    return statistics.quantiles(seconds, n=20)[-1] * 1000


def sync_edit(server: Server, folder: Path) -> Iterator[Row]:
    """From sending the request that edits a task to its event, on the other machine and on this."""
    project = server.add_project(Repo.create(folder / "shop"))
    task = server.post("/tasks", project=project, title="Edited", body=_WORDS * 4)
    with _second_machine(server, folder) as other:
        other.post("/hub/join", code=_invite(server, "other"))
        wait_synced(other, f"/tasks/{task['id']}")
        with (
            _times_of_events(server, "task.changed") as here,
            _times_of_events(other, "task.changed") as there,
        ):
            sent = []
            for number in range(200):
                sent.append(time.perf_counter())
                server.call("PATCH", f"/tasks/{task['id']}", json={"title": f"Edit {number}"})
                wait_for(lambda: len(here) == len(there) == len(sent))
                time.sleep(0.05)
    far, near = (_p95([at - s for (at, _), s in zip(e, sent, strict=True)]) for e in (there, here))
    yield Row(
        "An edit to its event on another machine, p95", far, "on its own", near, "100 ms", far < 100
    )


def sync_join(server: Server, folder: Path) -> Iterator[Row]:
    """Copies of one real task's record. The baseline only reads them from the hub."""
    project = server.add_project(Repo.create(folder / "shop"))
    task = server.post("/tasks", project=project, title="A task", body=_WORDS * 4)
    with _second_machine(server, folder) as other:
        wait_for(lambda: not link(server)["unsent"])
        filler, code = read_code(_invite(server, "filler")), _invite(server, "other")
        server.kill()  # its hub serves on, and it takes no CPU to keep up itself

        async def fill_and_read() -> float:
            live = await connect(filler)
            model = await live.get(STORE, record_key("task", task["id"]))
            assert model
            for start in range(0, RECORDS, 500):
                ids = {new_id(): f"Task {number}" for number in range(start, start + 500)}
                values = {key: model.value.replace(b"A task", ids[key].encode()) for key in ids}
                await asyncio.gather(
                    *(live.put(STORE, record_key("task", k), values[k]) for k in ids)
                )
            began = time.perf_counter()
            async for _, is_all in live.follow(STORE):
                if is_all:
                    break
            await live.close()
            return time.perf_counter() - began

        reading = asyncio.run(fill_and_read())
        other.http.timeout, joiner = 600, psutil.Process(other.process.pid)
        before = sum(joiner.cpu_times()[:2])
        joining = timed(lambda: other.post("/hub/join", code=code)) / 1000
        cpu = sum(joiner.cpu_times()[:2]) - before
        count = int(other.http.get("/api/tasks", params={"limit": 1}).headers["X-Total-Count"])
        assert count == RECORDS + 1, count
    name = f"Joining a hub with {RECORDS:,} tasks ({cpu:.0f} s of CPU)"
    yield Row(name, joining, "only reading them", reading, "30 s", joining < 30, "s")


def sync_fleet(server: Server, folder: Path) -> Iterator[Row]:
    """Each simulated machine has its credential, its TLS connection, its heartbeat and both feeds,
    and edits cards of its own. The real machine among them merges and stores every edit.
    """
    server.post("/hub", name="hub", port=0)
    logins = [read_code(_invite(server, f"machine{number}")) for number in range(MACHINES)]
    nats, real = hub_process(server), psutil.Process(server.process.pid)

    async def drain(live: Connection, bucket: str) -> None:
        async for _ in live.follow(bucket):
            pass

    async def measure() -> list[Row]:
        fleet, rows = [await connect(login) for login in logins], []
        feeds = [asyncio.create_task(drain(live, b)) for live in fleet for b in (STORE, LIVE)]
        for rate in (25, 50, 100, 200, 400):
            await asyncio.gather(*(live.put(LIVE, live.name, b"{}") for live in fleet))
            rows.append(await _at_rate(server, fleet, rate, (nats, real)))
            if rows[-1].value > 2000:
                break
        online = [each for each in server.get("/machines") if each["state"] == "online"]
        assert len(online) == MACHINES + 1
        assert not any(feed.done() for feed in feeds)
        for feed in feeds:
            feed.cancel()
        await asyncio.gather(*(live.close() for live in fleet))
        return rows

    yield from asyncio.run(measure())


async def _at_rate(
    server: Server, fleet: list[Connection], rate: int, watched: tuple[psutil.Process, ...]
) -> Row:
    now, seconds = datetime.now(UTC).isoformat(), 10
    card = dict.fromkeys(("project_id", "assignee", "start_date", "due_date", "task_id"))
    card |= {"body": _WORDS * 4, "author": "owner", "created_at": now}
    card |= {"place": {"column": "backlog", "position": 0}}
    keys, revisions = [new_id() for _ in fleet], [0] * len(fleet)
    sent: dict[str, list[float]] = {key: [] for key in keys}
    acks: list[float] = []

    async def edit(number: int, round_: int) -> None:
        version = {"edits": round_, "fields": card | {"title": f"Edit {round_}"}}
        key, began = record_key("card", keys[number]), time.perf_counter()
        sent[keys[number]].append(began)
        put = await fleet[number].put(STORE, key, json.dumps(version).encode(), revisions[number])
        assert put
        revisions[number] = put
        acks.append(time.perf_counter() - began)

    async def work(number: int) -> None:
        for round_ in range(rate * seconds // len(fleet)):
            due = began + (round_ * len(fleet) + number) / rate
            await asyncio.sleep(due - time.perf_counter())
            await edit(number, round_)

    def stored() -> bool:
        last = f"Edit {rate * seconds // len(fleet) - 1}"
        return all(
            server.http.get(f"/api/cards/{key}").json().get("title") == last for key in keys[-3:]
        )

    with _times_of_events(server, "card.changed") as heard:
        cpu, began = [sum(each.cpu_times()[:2]) for each in watched], time.perf_counter()
        await asyncio.gather(*map(work, range(len(fleet))))
        took = time.perf_counter() - began
        hub, real = (
            (sum(each.cpu_times()[:2]) - before) / took
            for each, before in zip(watched, cpu, strict=True)
        )
        await asyncio.to_thread(wait_for, stored, "the real machine to catch up", 300)
        await asyncio.sleep(0.5)
    # Where edits were merged into one event, the nth event comes no sooner than the nth edit shows.
    shown: dict[str, list[float]] = {key: [] for key in keys}
    for at, event in heard:
        shown[event["data"]["card_id"]].append(at)
    delays = [shown[key][: n + 1][-1] - at for key in keys for n, at in enumerate(sent[key])]
    name = (
        f"{len(fleet)} machines, {len(acks) / took:.0f} edits a second in all: to the real one's "
        f"event, p95 (it {real:.0%} of a core, the hub {hub:.0%})"
    )
    return Row(name, _p95(delays), "the hub's answer", _p95(acks), "100 ms", _p95(delays) < 100)


MEASURES = (sync_edit, sync_join, sync_fleet)
