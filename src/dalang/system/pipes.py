"""Fill and empty a child's pipes without blocking. Each is closed when its work is over."""

import asyncio
import contextlib
import os
from typing import IO


async def feed(pipe: IO[bytes], content: bytes) -> None:
    loop, has_room, left = asyncio.get_running_loop(), asyncio.Event(), memoryview(content)
    with pipe, contextlib.suppress(BrokenPipeError):  # it need not read its input
        os.set_blocking(descriptor := pipe.fileno(), False)
        loop.add_writer(descriptor, has_room.set)
        try:
            while left:
                await has_room.wait()
                has_room.clear()
                with contextlib.suppress(BlockingIOError):
                    left = left[os.write(descriptor, left) :]
        finally:
            loop.remove_writer(descriptor)


async def drain(pipe: IO[bytes], largest: float) -> bytes:
    """To its end, or until it has given more than `largest` bytes."""
    loop, has_data, content = asyncio.get_running_loop(), asyncio.Event(), bytearray()
    with pipe:
        os.set_blocking(descriptor := pipe.fileno(), False)
        loop.add_reader(descriptor, has_data.set)
        try:
            while len(content) <= largest:
                await has_data.wait()
                has_data.clear()
                with contextlib.suppress(BlockingIOError):
                    if not (chunk := os.read(descriptor, 65536)):
                        break
                    content += chunk
            return bytes(content)
        finally:
            loop.remove_reader(descriptor)
