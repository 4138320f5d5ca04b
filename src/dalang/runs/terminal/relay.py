"""Carries one viewer's bytes between its WebSocket and its own tmux client."""

import asyncio
import time
from collections.abc import Callable

from fastapi import WebSocket, WebSocketDisconnect
from pydantic import ValidationError

from dalang.core.errors import InvalidInput, TooManyRequests
from dalang.core.races import both_ways
from dalang.core.validation import describe
from dalang.runs.terminal.receipts import Receipt
from dalang.runs.terminal.schemas import VIEWER_FRAME, Drawn, Keys, Resize
from dalang.system.pty import Pty, hides_typing
from dalang.system.tmux import PaneNotFound

COALESCE_SECONDS = 0.016
#: Output that has gone on for this many frames is an animation or a flood, and gets half the rate.
STEADY_FRAMES = 30
PACING_WINDOW = 256 * 1024
FRAMES_PER_MINUTE = 6000


class Relay:
    """A viewer that falls behind is not read for. tmux then drops its frames and repaints it
    later, so neither the agent nor another viewer ever waits.
    """

    def __init__(
        self,
        socket: WebSocket,
        pty: Pty,
        *,
        pane_device: str,
        paced: bool,
        receipt: Receipt | None,
        on_keys: Callable[[bytes], None] | None,
    ) -> None:
        """Without `on_keys` the viewer only watches."""
        self._socket, self._pty, self._pane_device = socket, pty, pane_device
        self._paced, self._receipt, self._on_keys = paced, receipt, on_keys
        self._attached = asyncio.Event()
        self._progressed = asyncio.Event()
        self._undrawn = 0
        self._typed_at = 0.0
        self._secret = False
        self._minute, self._frames = 0, 0

    async def run(self) -> None:
        """Returns when tmux detaches. Raises `WebSocketDisconnect` if the viewer left."""
        await both_ways(self._send_output(), self._take_input())

    async def _send_output(self) -> None:
        burst, last_read = 0, 0.0
        while output := await self._pty.read():
            now = time.monotonic()
            burst, last_read = burst + 1 if now - last_read < 4 * COALESCE_SECONDS else 0, now
            self._attached.set()
            if self._paced:
                await self._report_secret_prompt()
            await self._socket.send_bytes(output)
            self._undrawn += len(output)
            while self._paced and self._undrawn > PACING_WINDOW:
                self._progressed.clear()
                await self._progressed.wait()
            if time.monotonic() - self._typed_at > COALESCE_SECONDS:  # an echo is never held
                await self._pty.gather(COALESCE_SECONDS * (2 if burst > STEADY_FRAMES else 1))

    async def _take_input(self) -> None:
        await self._attached.wait()
        while (message := await self._socket.receive())["type"] == "websocket.receive":
            if (keys := message.get("bytes")) is not None:
                self._count_frame()
                await self._type(keys)
                continue
            try:
                frame = VIEWER_FRAME.validate_json(message["text"])
            except ValidationError as error:
                raise InvalidInput(describe(error.errors()[:1], "frame")) from None
            await self._handle(frame)
        raise WebSocketDisconnect

    async def _handle(self, frame: Keys | Resize | Drawn) -> None:
        match frame:
            case Keys():
                self._count_frame()
                await self._type(frame.data.encode(), frame.seq)
                if frame.seq:
                    await self._socket.send_json({"type": "ack", "seq": frame.seq})
            case Resize():
                self._count_frame()
                self._pty.resize(frame.cols, frame.rows)
            case Drawn():
                self._undrawn = max(0, self._undrawn - frame.bytes)
                self._progressed.set()

    async def _type(self, keys: bytes, seq: int | None = None) -> None:
        if self._on_keys is None or (seq and self._receipt and seq <= self._receipt.read()):
            return
        self._typed_at = time.monotonic()
        try:
            await self._pty.write(keys)
        except OSError:
            raise PaneNotFound("The run's terminal has closed.") from None
        if seq and self._receipt:
            self._receipt.write(seq)
        self._on_keys(keys)

    async def _report_secret_prompt(self) -> None:
        if (secret := hides_typing(self._pane_device)) != self._secret:
            self._secret = secret
            await self._socket.send_json({"type": "secret", "on": secret})

    def _count_frame(self) -> None:
        if (minute := int(time.monotonic() // 60)) != self._minute:
            self._minute, self._frames = minute, 0
        self._frames += 1
        if self._frames > FRAMES_PER_MINUTE:
            raise TooManyRequests(
                f"A terminal takes {FRAMES_PER_MINUTE:,} frames a minute. Send keys in batches."
            )
