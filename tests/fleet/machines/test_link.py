import asyncio
from contextlib import suppress

from dalang.fleet.machines import link


async def test_work_that_swallows_its_cancellation_still_ends_with_the_connection(monkeypatch):
    monkeypatch.setattr(link, "_CLEAN_UP_SECONDS", 0.01)
    began, ended = asyncio.Event(), asyncio.Event()

    async def deaf_once():
        with suppress(asyncio.CancelledError):
            began.set()
            await asyncio.Future()
        try:
            await asyncio.Future()
        finally:
            ended.set()

    aside = asyncio.create_task(link._aside(deaf_once()))
    await began.wait()
    aside.cancel()
    await asyncio.wait([aside], timeout=10)

    assert aside.cancelled()
    assert ended.is_set()
