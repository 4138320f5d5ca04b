"""Listens to each machine that has a grant, and to no other: without one, nothing is subscribed."""

import asyncio
from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING

from pydantic import ValidationError

from dalang.base.accounts.api import TokenRevoked, UserChanged, UserRemoved
from dalang.core.app import App
from dalang.core.errors import DalangError, Forbidden, InvalidInput, TooManyRequests
from dalang.core.logs import log
from dalang.core.throttle import Throttle
from dalang.fleet.relay import grants, remote_calls
from dalang.fleet.relay.channel import Call, Channel, Finished, called, calls
from dalang.fleet.relay.events import RelayGrantEvent
from dalang.fleet.relay.models import RelayGrant

if TYPE_CHECKING:
    from nats.aio.msg import Msg

    from dalang.fleet.machines.connection import Connection

#: Of one machine.
MOST_AT_ONCE, MOST_IN_A_MINUTE = 32, 1200
_MAY_CHANGE_GRANTS = (RelayGrantEvent, TokenRevoked, UserChanged, UserRemoved)


class _Door:
    """One grant, for as long as it is unchanged and the connection lasts."""

    def __init__(self, app: App, live: "Connection", grant: RelayGrant) -> None:
        self._app, self._live, self.grant = app, live, grant
        self._throttle = Throttle(app.clock, timedelta(minutes=1))
        self._serving: dict[str, asyncio.Task[None]] = {}
        self._shut_because: DalangError | None = None
        self._is_shut = False

    async def open(self) -> None:
        subject = calls(self._live.name, self.grant.machine, "*")
        self._subscription = await self._live.client.subscribe(subject, cb=self._hear)

    async def shut(self, why: DalangError | None) -> None:
        self._is_shut, self._shut_because = True, why
        for task in (tasks := list(self._serving.values())):
            task.cancel()
        with suppress(Exception):  # it went with the connection
            await self._subscription.unsubscribe()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _hear(self, message: "Msg") -> None:
        name = called(message, self._live.name, self.grant.machine)
        # Beyond twice the limit, even a refusal is too much work.
        is_flood = len(self._serving) >= 2 * MOST_AT_ONCE
        if name and not (self._is_shut or is_flood or name in self._serving):
            task = self._serving[name] = self._app.spawn(self._serve(name, message.data))
            task.add_done_callback(lambda _: self._serving.pop(name))

    async def _serve(self, name: str, opening: bytes) -> None:
        with suppress(DalangError):  # the channel has told the caller
            async with Channel(self._live, self.grant.machine, name) as channel:
                try:
                    await channel.accept()
                    await remote_calls.serve(self._app, self.grant, self._admit(opening), channel)
                except asyncio.CancelledError:
                    if self._shut_because:
                        await channel.end(self._shut_because)
                    raise
                await channel.end(Finished("That is all."))

    def _admit(self, opening: bytes) -> Call:
        is_busy = len(self._serving) > MOST_AT_ONCE
        if is_busy or not self._throttle.admits(self.grant.machine, MOST_IN_A_MINUTE):
            raise TooManyRequests(
                f"The relay serves one machine {MOST_AT_ONCE} terminals and requests at once, and "
                f"{MOST_IN_A_MINUTE:,} in a minute."
            )
        try:
            return Call.model_validate_json(opening)
        except ValidationError:
            raise InvalidInput("That is no request that this version of Dalang knows.") from None


class Listener:
    def __init__(self, app: App) -> None:
        self._app, self._turn = app, asyncio.Lock()
        self._live: Connection | None = None
        self._doors: dict[str, _Door] = {}

    async def apply(self) -> None:
        """When it returns, nothing is served under a grant that has changed or ended."""
        async with self._turn:
            wanted = {each.machine: each for each in await self._app.db.read(grants.in_force)}
            if (live := self._live) is None:
                return
            for machine, door in list(self._doors.items()):
                now = wanted.get(machine)
                if now is None or now.granted_at != door.grant.granted_at:
                    how = f"{live.name} has {'changed' if now else 'ended'} its grant."
                    await self._doors.pop(machine).shut(Forbidden(how, code="grant_ended"))
            for machine in wanted.keys() - self._doors.keys():
                door = self._doors[machine] = _Door(self._app, live, wanted[machine])
                try:
                    await door.open()
                except Exception as error:  # the connection is going, and the next one opens it
                    log.warning("relay_not_listening", extra={"error": str(error)})

    async def run(self, live: "Connection") -> None:
        self._live = live
        try:
            await self._app.events.until(self.apply, lambda e: isinstance(e, _MAY_CHANGE_GRANTS))
        finally:
            self._live, doors, self._doors = None, self._doors, {}
            await asyncio.gather(*(door.shut(None) for door in doors.values()))


async def listen(app: App, live: "Connection") -> None:
    await app.resource(Listener).run(live)
