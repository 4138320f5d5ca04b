"""One conversation between two machines: messages in order, both ways, until either ends it.

Each side writes to a subject that only its credential may write to, and only the other may read.
"""

import asyncio
import re
import struct
import time
from contextlib import suppress
from enum import IntEnum
from typing import TYPE_CHECKING, Literal, Self

from pydantic import BaseModel, Field, JsonValue, ValidationError

from dalang.core import errors
from dalang.core.errors import DalangError, TooLarge, Unavailable
from dalang.fleet.relay.schemas import ID

if TYPE_CHECKING:
    from nats.aio.msg import Msg

    from dalang.fleet.machines.connection import Connection

LARGEST_MESSAGE = 8 * 1024 * 1024
_LARGEST_CALL = 900 * 1024
_PIECE, _WINDOW = 128 * 1024, 1024 * 1024
_PING_SECONDS, _SILENT_SECONDS = 1, 10
#: A frame's kind, its number, and how many bytes its sender has taken in.
_HEADER = struct.Struct(">BQQ")
_ERRORS = {
    error.status: error
    for error in (
        *(errors.Forbidden, errors.NotFound, errors.Conflict, errors.TooLarge),
        *(errors.InvalidInput, errors.TooManyRequests),
    )
}


class _Kind(IntEnum):
    PING = 0
    PIECE = 1  # of a message that goes on in the next frame
    BYTES = 2
    TEXT = 3
    END = 4


class Call(BaseModel):
    """What opens a channel. Who calls is not in here: the subject says that."""

    #: WS is a WebSocket, and LOG asks for the server's log.
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE", "WS", "LOG"]
    path: str = Field("", max_length=200)
    query: dict[str, str] = Field({}, max_length=20)
    body: dict[str, JsonValue] | None = None


class _Ending(BaseModel):
    status: int
    code: str = Field(max_length=100)
    message: str = Field(max_length=2000)


class Finished(DalangError):
    """The other side has said all that it had to."""

    status = 200
    code = "finished"


class NobodyListens(Unavailable):
    code = "machine_unreachable"


def error_of(status: int, code: str, message: str) -> DalangError:
    """Another machine's failure is never ours: its 401 or 500 becomes a 503."""
    kind = Finished if status == Finished.status else _ERRORS.get(status, Unavailable)
    return kind(message, code=code)


def calls(target: str, caller: str, channel: str) -> str:
    return f"dalang.to.{target}.{caller}.relay.{channel}"


def _wire(target: str, sender: str, channel: str) -> str:
    return f"dalang.to.{target}.{sender}.wire.{channel}"


def called(message: "Msg", target: str, caller: str) -> str | None:
    """The channel that it opens, if that caller itself has published it.

    Any machine can have JetStream deliver a value of its own to another's subscription, by naming
    that subject for the reply. Such a message keeps its stored subject, and never has this reply.
    """
    name = message.subject.rpartition(".")[2]
    expected = calls(target, caller, name), _wire(caller, target, name)
    return name if re.fullmatch(ID, name) and (message.subject, message.reply) == expected else None


class Channel:
    """`send` waits while the other side is a window behind, so no buffer grows."""

    def __init__(self, live: "Connection", peer: str, name: str) -> None:
        self._live, self._peer, self._name = live, peer, name
        self._out, self._in = _wire(peer, live.name, name), _wire(live.name, peer, name)
        self._arrived: asyncio.Queue[tuple[int, bytes] | DalangError] = asyncio.Queue()
        self._ending: DalangError | None = None
        self._frames_out = self._frames_in = 0
        self._sent = self._confirmed = self._received = self._taken = self._told = 0
        self._heard_at, self._is_open = time.monotonic(), False
        self._sending, self._progress = asyncio.Lock(), asyncio.Event()

    async def __aenter__(self) -> Self:
        try:
            self._subscription = await self._live.client.subscribe(self._in, cb=self._hear)
        except Exception as error:
            raise Unavailable(f"The hub failed: {error}") from None
        self._pinging = asyncio.create_task(self._keep_alive())
        return self

    async def __aexit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self._pinging.cancel()
        gone = Unavailable(f"{self._live.name} has let go of the connection.")
        await self.end(error if isinstance(error, DalangError) else gone)
        with suppress(Exception):  # it went with the connection
            await self._subscription.unsubscribe()

    async def call(self, call: Call) -> None:
        if len(opening := call.model_dump_json().encode()) > _LARGEST_CALL:
            raise TooLarge(f"The relay takes requests of up to {_LARGEST_CALL // 1024} KiB.")
        await self._publish(calls(self._peer, self._live.name, self._name), opening)

    async def accept(self) -> None:
        self._is_open = True
        await self._frame(_Kind.PING)

    async def send(self, message: str | bytes) -> None:
        data = message.encode() if isinstance(message, str) else message
        if len(data) > LARGEST_MESSAGE:
            raise TooLarge(f"The relay carries replies of up to {LARGEST_MESSAGE // 2**20} MiB.")
        last = _Kind.TEXT if isinstance(message, str) else _Kind.BYTES
        async with self._sending:
            for start in range(0, len(data) or 1, _PIECE):
                while self._sent - self._confirmed > _WINDOW and not self._ending:
                    self._progress.clear()
                    await self._progress.wait()
                if self._ending:
                    raise self._ending
                piece = data[start : start + _PIECE]
                self._sent += _HEADER.size + len(piece)
                await self._frame(last if start + _PIECE >= len(data) else _Kind.PIECE, piece)

    async def receive(self) -> str | bytes:
        """Raises why it ended, once all that came before is read."""
        message = bytearray()
        while not isinstance(frame := await self._arrived.get(), DalangError):
            kind, piece = frame
            message += piece
            if len(message) > LARGEST_MESSAGE:
                raise TooLarge(f"{self._peer} sent more than the relay carries.")
            self._taken += _HEADER.size + len(piece)
            if self._taken - self._told > _WINDOW / 4:
                await self._frame(_Kind.PING)
            if kind != _Kind.PIECE:
                return message.decode(errors="replace") if kind == _Kind.TEXT else bytes(message)
        self._arrived.put_nowait(frame)
        raise frame

    async def end(self, why: DalangError) -> None:
        ending = _Ending(status=why.status, code=why.code[:100], message=why.message[:2000])
        await self._frame(_Kind.END, ending.model_dump_json().encode())
        self._ended(why)

    def _ended(self, why: DalangError) -> None:
        if self._ending is None:
            self._ending = why
            self._arrived.put_nowait(why)
            self._progress.set()

    async def _frame(self, kind: _Kind, payload: bytes = b"") -> None:
        if self._is_open and not self._ending:
            self._frames_out, self._told = self._frames_out + 1, self._taken
            header = _HEADER.pack(kind, self._frames_out, self._taken)
            await self._publish(self._out, header + payload)

    async def _publish(self, subject: str, data: bytes) -> None:
        try:
            # The hub itself replies when nobody reads a subject, so a machine that is cut off is
            # noticed at the next frame.
            await self._live.client.publish(subject, data, reply=self._in)
        except Exception as error:
            self._ended(Unavailable(f"The hub failed: {error}"))

    async def _hear(self, message: "Msg") -> None:
        if not message.data:
            self._ended(NobodyListens(f"{self._peer} is not at the hub, or does not listen."))
        is_frame = (message.subject, message.reply) == (self._in, self._out)  # see `called`
        if self._ending or not is_frame or len(message.data) < _HEADER.size:
            return
        kind, number, taken = _HEADER.unpack_from(message.data)
        payload = message.data[_HEADER.size :]
        self._heard_at, self._is_open = time.monotonic(), True
        self._frames_in, self._confirmed = self._frames_in + 1, taken
        self._progress.set()
        if number != self._frames_in:
            await self.end(Unavailable("The hub lost a part of the conversation."))
        elif kind == _Kind.END:
            try:
                self._ended(error_of(**_Ending.model_validate_json(payload).model_dump()))
            except ValidationError:
                self._ended(Unavailable(f"{self._peer} has hung up."))
        elif kind in (_Kind.PIECE, _Kind.BYTES, _Kind.TEXT):
            self._received += len(message.data)
            if self._received - self._taken > 2 * _WINDOW:
                await self.end(TooLarge("More was sent than had been asked for."))
            else:
                self._arrived.put_nowait((kind, payload))

    async def _keep_alive(self) -> None:
        while not self._ending:
            await asyncio.sleep(_PING_SECONDS)
            await self._frame(_Kind.PING)
            if time.monotonic() - self._heard_at > _SILENT_SECONDS:
                await self.end(NobodyListens(f"{self._peer} does not answer."))
