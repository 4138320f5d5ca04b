"""Heartbeats: which machines are there. They stay out of the feed and the event log."""

import asyncio
import time
from contextlib import suppress
from typing import TYPE_CHECKING

import sqlalchemy as sa
from pydantic import ValidationError

from dalang import __version__
from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.machines.events import MachineInvited, MachineRevoked, PeerChanged, TermsChanged
from dalang.fleet.machines.models import Invitation, Membership, Peer, membership
from dalang.fleet.machines.schemas import Heartbeat
from dalang.fleet.machines.subjects import LIVE

if TYPE_CHECKING:
    from dalang.fleet.machines.connection import Connection

_BEATS_IN_A_LEASE = 3
_CHANGE_IT = (TermsChanged, MachineInvited, MachineRevoked)


def heartbeat_of(member: Membership) -> Heartbeat:
    terms = {name: getattr(member, name) for name in ("instance", "shares", "work_for", "labels")}
    return Heartbeat(version=__version__, **terms)


def _own_heartbeat(uow: UnitOfWork) -> Heartbeat | None:
    if (member := membership(uow)) is None:
        return None
    standing = uow.session.scalars(sa.select(Invitation))
    invited = {each.name: each.created_at.isoformat() for each in standing}
    return heartbeat_of(member).model_copy(update={"invited": invited})


def parse(value: bytes) -> Heartbeat | None:
    with suppress(ValidationError):
        return Heartbeat.model_validate_json(value)
    return None


async def beat(app: App, live: "Connection") -> None:
    """Each one renews this machine's lease on all of its tasks."""
    changed = asyncio.Event()
    with app.events.listening(lambda e: changed.set() if isinstance(e, _CHANGE_IT) else None):
        while heartbeat := await app.db.read(_own_heartbeat):
            await live.put(LIVE, live.name, heartbeat.model_dump_json().encode())
            with suppress(TimeoutError):
                async with asyncio.timeout(live.lease_seconds / _BEATS_IN_A_LEASE):
                    await changed.wait()
            changed.clear()


async def listen(app: App, live: "Connection", heard_all: asyncio.Event) -> None:
    """Silence counts only while this machine is connected, and by its own clock."""
    heard = dict.fromkeys(await app.db.read(online), time.monotonic())
    said: dict[str, bytes] = {}

    async def notice_silence() -> None:
        while True:
            oldest = min(heard.values(), default=time.monotonic())
            await asyncio.sleep(max(oldest + live.lease_seconds - time.monotonic(), 0.1))
            for name in list(heard):
                is_silent = time.monotonic() - heard[name] >= live.lease_seconds
                # The hub has the last word, since this machine may have been asleep.
                if is_silent and await live.get(LIVE, name):
                    heard[name] = time.monotonic()
                elif is_silent:
                    del heard[name]
                    said.pop(name, None)
                    await app.db.write(_note, name, None)

    async def hear() -> None:
        async for entries, is_all in live.follow(LIVE, "*"):
            for name, _, value in (entry for entry in entries if entry.key != live.name):
                heard[name] = time.monotonic()
                if said.get(name) != value:
                    said[name] = value
                    await app.db.write(_note, name, parse(value) or Heartbeat())
            if is_all:
                heard_all.set()

    both = [asyncio.create_task(each) for each in (notice_silence(), hear())]
    try:
        await asyncio.gather(*both)
    finally:
        for task in both:
            task.cancel()


def online(uow: UnitOfWork) -> list[str]:
    return list(uow.session.scalars(sa.select(Peer.name).where(Peer.online)))


def _note(uow: UnitOfWork, name: str, heartbeat: Heartbeat | None) -> None:
    peer = uow.session.get(Peer, name)
    if peer is None and heartbeat is None:
        return
    peer = peer or Peer(name=name, online=False, heartbeat={})
    now = heartbeat is not None, heartbeat.model_dump() if heartbeat else peer.heartbeat
    if now != (peer.online, peer.heartbeat):
        # This is how the others learn of a revocation, even if they were away at the time.
        before, after = (said.get("invited", {}) for said in (peer.heartbeat, now[1]))
        for machine, _ in before.items() - after.items():
            uow.record(MachineRevoked(name=machine))
        peer.since = peer.since if peer.online == now[0] else uow.now
        peer.online, peer.heartbeat = now
        uow.record(PeerChanged(name=uow.add(peer).name, online=peer.online))
