"""Staying connected to the hub, for as long as this machine is a member."""

import asyncio
import random
import time
from collections.abc import Awaitable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from dalang.base.notifications.api import Level, notify
from dalang.core.app import App
from dalang.core.errors import DalangError
from dalang.core.logs import log
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.machines import peers, sync_loop
from dalang.fleet.machines.events import LinkChanged
from dalang.fleet.machines.models import LinkState, Membership, membership
from dalang.fleet.machines.points import WHILE_CONNECTED
from dalang.fleet.machines.wire import HubRefused, HubUnreachable, Login

if TYPE_CHECKING:
    from dalang.fleet.machines.connection import Connection

_FIRST_DELAY, _LONGEST_DELAY = 1, 30
_CLEAN_UP_SECONDS = 5


@dataclass
class _Link:
    task: asyncio.Task[None] | None = None
    connection: "Connection | None" = None


def _link(_app: App) -> _Link:
    return _Link()


def connection(app: App) -> "Connection":
    """The live one. It is there once this machine has caught up with the hub."""
    if live := app.resource(_link).connection:
        return live
    raise HubUnreachable("This machine is not connected to a hub. See why: dalang hub status")


async def connect(login: Login) -> "Connection":
    """A connection of the caller's own, to close."""
    module = await asyncio.to_thread(import_module, "dalang.fleet.machines.connection")
    made: Connection = module.Connection(login)
    try:
        await made.open()
    except BaseException:
        await made.close()
        raise
    return made


def start(app: App) -> None:
    app.resource(_link).task = app.spawn(_stay_connected(app))


async def stop(app: App) -> None:
    if task := app.resource(_link).task:
        task.cancel()
        await asyncio.wait([task])
    await app.db.write(set_state, LinkState.DOWN)


async def _stay_connected(app: App) -> None:
    delay: float = _FIRST_DELAY
    was_refused = False
    while member := await app.db.read(membership):
        began, problem = time.monotonic(), "The hub closed the connection."
        is_refused = False
        try:
            await _session(app, member)
        except* DalangError as failures:
            problem = str(failures.exceptions[0])
            is_refused = isinstance(failures.exceptions[0], HubRefused)
        except* Exception as failures:
            problem = "Sync failed. The server's log has the cause."
            log.error("sync_failed", exc_info=failures.exceptions[0])
        try:
            await app.db.write(set_state, LinkState.DOWN, problem)
            if is_refused and was_refused:  # once can be the hub reloading its credentials
                await app.db.write(_tell_of_refusal, problem)
        except DalangError as error:
            log.warning("link_state_not_stored", extra={"error": error.message})
        was_refused = is_refused
        if time.monotonic() - began > _LONGEST_DELAY:
            delay = _FIRST_DELAY
        # Well within a lease, or a hub's restart would cost this machine its tasks.
        longest = max(min(_LONGEST_DELAY, member.lease_seconds / 4), _FIRST_DELAY)
        await asyncio.sleep(min(delay, longest) * random.uniform(0.7, 1))
        delay = min(delay * 2, longest)


async def _session(app: App, member: Membership) -> None:
    live = await connect(Login.of(app.home, member))
    caught_up, heard_all = asyncio.Event(), asyncio.Event()

    async def go_up() -> None:
        await caught_up.wait()
        await heard_all.wait()  # of any revocation, before a grant is served
        app.resource(_link).connection = live
        for work in app.plugins.get(WHILE_CONNECTED):
            group.create_task(_aside(work(app, live)))
        await app.db.write(set_state, LinkState.UP)
        await asyncio.sleep(live.lease_seconds)
        await app.db.write(set_state, LinkState.SETTLED)

    try:
        async with asyncio.TaskGroup() as group:
            group.create_task(peers.beat(app, live))
            group.create_task(peers.listen(app, live, heard_all))
            group.create_task(sync_loop.run(app, live, caught_up))
            group.create_task(go_up())
            await live.closed.wait()
            raise HubUnreachable("The hub closed the connection.")
    finally:
        app.resource(_link).connection = None
        await live.close()


async def _aside(work: Awaitable[None]) -> None:
    working = asyncio.ensure_future(work)
    try:
        await asyncio.wait([working])
        working.result()
    except Exception as error:
        is_bug = not isinstance(error, DalangError)
        log.warning("hub_work_failed", extra={"error": str(error)}, exc_info=is_bug)
    finally:
        # nats-py, and `wait_for` before Python 3.12, can swallow a cancellation. The next
        # connection waits for this work to end, so ask until it does.
        while working.cancel():
            await asyncio.wait([working], timeout=_CLEAN_UP_SECONDS)


def set_state(uow: UnitOfWork, state: LinkState, problem: str | None = None) -> None:
    if (member := membership(uow)) and (member.link, member.problem) != (state, problem):
        member.link, member.problem = state, problem
        uow.record(LinkChanged(connected=member.connected))


def _tell_of_refusal(uow: UnitOfWork, problem: str) -> None:
    """Unlike an outage, this does not mend itself."""
    notify(uow, f"hub refusal:{uow.now:%F}", Level.WARNING, "Sync has stopped", problem)
