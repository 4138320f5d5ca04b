"""Two pieces of work side by side, of which the first to end ends the other."""

import asyncio
from collections.abc import Coroutine
from typing import Any


async def cut_short(work: asyncio.Future[Any], *, by: asyncio.Future[Any]) -> bool:
    """Wait for `work`, but cancel it if `by` ends first, and say whether it did.

    The caller reads their results.
    """
    try:
        await asyncio.wait([work, by], return_when=asyncio.FIRST_COMPLETED)
    finally:
        by.cancel()
        if was_cut_short := work.cancel():
            await asyncio.wait([work])  # let it clean up
    return was_cut_short


async def both_ways(*directions: Coroutine[Any, Any, None]) -> None:
    """Run the directions of a connection until one ends, and raise what that one raised."""
    running = [asyncio.create_task(direction) for direction in directions]
    try:
        done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
    finally:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
