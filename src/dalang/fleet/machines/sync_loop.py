"""Sync over one connection: pull the hub's feed by cursor, and push the outbox."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing, suppress
from typing import TYPE_CHECKING

from dalang.core.app import App
from dalang.core.sync import SYNCED_KINDS
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.machines import feed, outbox
from dalang.fleet.machines.models import Membership, membership
from dalang.fleet.machines.subjects import RECORD, STORE, record_key
from dalang.fleet.machines.three_way import Change
from dalang.fleet.machines.wire import LARGEST_VALUE, Entry, HubUnreachable

if TYPE_CHECKING:
    from dalang.fleet.machines.connection import Connection

_RETRY_HELD_SECONDS = 30


async def run(app: App, live: "Connection", caught_up: asyncio.Event) -> None:
    """Nothing is pushed before `caught_up`, so what was done offline is merged here first."""
    pulled, cursor = await app.db.write(_begin, live.store, live.revision, live.lease_seconds)
    touched, due = set[tuple[str, str]](), asyncio.Event()

    async def pull() -> None:
        if not pulled:
            await _pull_projects(app, live)
        async for entries, is_all in live.follow(STORE, after=pulled):
            has_more = bool(entries) and await app.db.write(feed.advance, entries)
            if has_more:
                due.set()
            if is_all:
                caught_up.set()

    async def collect() -> None:
        nonlocal cursor
        while events := await app.events.next_after(cursor):
            touched.update(outbox.touched_by(app.plugins.get(SYNCED_KINDS), events))
            cursor = events[-1].id
            if touched:
                due.set()

    async def push() -> None:
        await caught_up.wait()
        while True:
            due.clear()
            rows = list(touched)
            touched.clear()
            changes = await app.db.write(_fill_outbox, rows, cursor)
            if changes is None or (changes and not await _send(app, live, changes)):
                await _until_due(app, due)

    running = [asyncio.create_task(each) for each in (pull(), collect(), push())]
    try:
        await asyncio.gather(*running)
    finally:
        for task in running:
            task.cancel()


def _member(uow: UnitOfWork) -> Membership:
    member = membership(uow)
    assert member is not None  # the link is stopped before a machine leaves
    return member


def _begin(uow: UnitOfWork, store: str, revision: int, lease_seconds: int) -> tuple[int, int]:
    member = _member(uow)
    if member.store != store or member.pulled > revision:
        outbox.start_over(uow, member)
    member.store, member.lease_seconds = store, lease_seconds
    outbox.retry_held(uow, member.name, even_unknown=True)
    return member.pulled, outbox.resume(uow, member)


async def _pull_projects(app: App, live: "Connection") -> None:
    """Ahead of their turn, or everything in a project that was renamed last would have to wait."""
    async with aclosing(live.follow(STORE, f"{RECORD}.project.*")) as batches:
        async for entries, is_all in batches:
            await app.db.write(feed.take_in, entries)
            if is_all:
                return


def _fill_outbox(
    uow: UnitOfWork, rows: Sequence[tuple[str, str]], cursor: int
) -> list[Change] | None:
    member = _member(uow)
    outbox.put(uow, rows)
    member.pushed = cursor
    return outbox.next_batch(uow, member.name)


async def _until_due(app: App, due: asyncio.Event) -> None:
    """Meanwhile, what was refused here is tried again: a project's last run may have ended."""
    while not due.is_set():
        with suppress(TimeoutError):
            async with asyncio.timeout(_RETRY_HELD_SECONDS):
                await due.wait()
        if not due.is_set() and await app.db.read(outbox.has_refused):
            await app.db.write(lambda uow: outbox.retry_held(uow, _member(uow).name))
            due.set()


async def _send(app: App, live: "Connection", changes: list[Change]) -> bool:
    """Whether the outbox has more."""

    async def send(change: Change) -> Entry | None:
        key, value = record_key(change.kind, change.key), change.version.model_dump_json().encode()
        if len(value) > LARGEST_VALUE:
            why = f"It is too large to sync: the limit is {LARGEST_VALUE:,} bytes. Shorten it."
            await app.db.write(outbox.refuse, change, why)
            return None
        if revision := await live.put(STORE, key, value, after=change.revision):
            return Entry(key, revision, value)
        newer = await live.get(STORE, key)
        if newer is None or newer.revision < change.revision:
            await app.db.write(lambda uow: setattr(_member(uow), "store", None))
            raise HubUnreachable("The hub has lost changes, so everything is synced again.")
        return newer

    entries = await asyncio.gather(*map(send, changes))
    return await app.db.write(feed.take_in, [entry for entry in entries if entry])
