"""A server's own log, collected by a machine that it has granted that, and kept by the day."""

import asyncio
import os
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field

from dalang.core.app import App
from dalang.core.errors import DalangError, NotFound
from dalang.core.home import write_private
from dalang.fleet.machines.api import PeerChanged, membership
from dalang.fleet.relay import client, presence
from dalang.fleet.relay.channel import Call, Channel
from dalang.fleet.relay.events import PresenceChanged
from dalang.fleet.relay.reports import BEAT_SECONDS
from dalang.fleet.relay.schemas import CollectedLog
from dalang.fleet.relay.settings import RelaySettings

if TYPE_CHECKING:
    from dalang.fleet.machines.connection import Connection

_BATCH_BYTES = _SHOWN_BYTES = 1024 * 1024
#: Of one machine. The rest waits there for the next day.
_MOST_BYTES_A_DAY = 50 * 1024 * 1024
_PATIENCE_SECONDS = 10
_NEWS = (PresenceChanged, PeerChanged)


class Batch(BaseModel):
    text: str = Field(max_length=_BATCH_BYTES)
    #: A file's inode, which stays with it when it is rotated, and an offset.
    cursor: str = Field(pattern=r"^[0-9]{1,30}:[0-9]{1,15}$")


async def ship(app: App, call: Call, channel: Channel) -> None:
    batch = await asyncio.to_thread(read_after, app.home.logs, call.query.get("after", ""))
    await channel.send(batch.model_dump_json())


def read_after(folder: Path, cursor: str) -> Batch:
    """Whole lines. A cursor that names no file starts with the oldest."""
    inode, _, place = cursor.partition(":")
    files = sorted(folder.glob("server.jsonl*"), reverse=True)
    known = [index for index, file in enumerate(files) if str(file.stat().st_ino) == inode]
    offset = int(place) if known and place.isdecimal() and len(place) < 16 else 0
    batch = Batch(text="", cursor="0:0")
    for file in files[known[0] if known else 0 :]:
        with file.open("rb") as opened:
            status = os.fstat(opened.fileno())
            offset = opened.seek(offset if offset <= status.st_size else 0)
            data = opened.read(_BATCH_BYTES)
        whole = data.rfind(b"\n") + 1 or len(data) * (len(data) == _BATCH_BYTES)
        text = data[:whole].decode(errors="replace")
        batch, offset = Batch(text=text, cursor=f"{status.st_ino}:{offset + whole}"), 0
        if text:
            break
    return batch


def _folder(app: App) -> Path:
    return app.home.logs / "machines"


async def _shipping(app: App) -> list[str]:
    member, others = await app.db.read(membership), await presence.of_others(app)
    me = member and member.name
    return [name for name, heard in others.items() if me in heard.report.ships_logs_to]


async def collect(app: App, _live: "Connection") -> None:
    async def changed() -> bool | None:
        return await _shipping(app) != machines or None

    while True:
        for machine in (machines := await _shipping(app)):
            with suppress(DalangError, OSError):  # the cursor stays, so the next round gets it
                await _catch_up(app, machine)
        with suppress(OSError):
            await asyncio.to_thread(expire, app)
        with suppress(TimeoutError):
            async with asyncio.timeout(BEAT_SECONDS):
                await app.events.until(changed, lambda event: isinstance(event, _NEWS))


async def _catch_up(app: App, machine: str) -> None:
    folder = _folder(app) / machine
    cursor, day = folder / "cursor", folder / f"{app.clock():%Y-%m-%d}.jsonl"
    async with app.lock("collected log", machine):
        while not (day.exists() and day.stat().st_size >= _MOST_BYTES_A_DAY):
            call = Call(
                method="LOG", query={"after": cursor.read_text()} if cursor.exists() else {}
            )
            batch = await client.fetch(app, machine, call, Batch, _PATIENCE_SECONDS)
            if not batch.text:
                return
            await asyncio.to_thread(_keep, batch, day, cursor)


def _keep(batch: Batch, day: Path, cursor: Path) -> None:
    """In this order, so that a crash repeats lines and loses none."""
    day.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with day.open("a", encoding="utf-8") as file:
        file.write(batch.text)
    write_private(cursor, batch.cursor)


def expire(app: App) -> None:
    oldest = app.clock() - timedelta(days=app.settings.of(RelaySettings).keep_log_days)
    for file in _folder(app).glob("*/*.jsonl"):
        if file.stem < f"{oldest:%Y-%m-%d}":
            file.unlink()


async def show(app: App, machine: str) -> CollectedLog:
    """What was collected, which is here also when that machine is not."""
    if is_shipping := machine in await _shipping(app):
        with suppress(DalangError):
            await _catch_up(app, machine)
    if not (is_shipping or (_folder(app) / machine).exists()):
        raise NotFound(
            f"No log has been collected from {machine}. There, give this machine's name to: "
            "dalang relay grant NAME --logs",
            code="log_not_found",
        )
    return CollectedLog(
        machine=machine, text=await asyncio.to_thread(_tail, _folder(app) / machine)
    )


def _tail(folder: Path) -> str:
    tail = b""
    for day in sorted(folder.glob("*.jsonl"), reverse=True):
        with day.open("rb") as file:
            file.seek(max(day.stat().st_size - _SHOWN_BYTES + len(tail), 0))
            tail = file.read() + tail
        if len(tail) >= _SHOWN_BYTES:
            return tail.partition(b"\n")[2].decode(errors="replace")
    return tail.decode(errors="replace")
