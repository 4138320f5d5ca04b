"""One connection to the hub. Only this module imports NATS, and a machine alone never loads it."""

import asyncio
import json
import logging
import random
import ssl
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js import api
from nats.js.errors import APIError, NotFoundError

from dalang.core.tables import new_id
from dalang.fleet.machines import subjects
from dalang.fleet.machines.subjects import LIVE, STORE
from dalang.fleet.machines.wire import Entry, HubRefused, HubUnreachable, Login, is_loopback

_CONNECT_SECONDS = 5
_WRONG_REVISION = 10071
_PULLED_AT_ONCE, _PULLED_BYTES = 5000, 16 * 1024 * 1024
_TRICKLE_SECONDS = 1
_OVERDUE_SECONDS = 0.25
_NANOSECONDS = 10**9

# asyncio says this, harmlessly, at each close of a stream that nats-py has upgraded to TLS.
logging.getLogger("asyncio").addFilter(lambda record: "eof_received()" not in str(record.msg))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise HubUnreachable("The hub does not answer.") from None
    except (nats.errors.Error, OSError) as error:
        raise HubUnreachable(f"The hub failed: {error}") from None


@dataclass
class _Request:
    """One pull from a feed."""

    reply: str
    overdue_at: float
    owed: int = _PULLED_AT_ONCE


class Connection:
    """It never reconnects: `link` makes a new one, and starts again from what is stored."""

    def __init__(self, login: Login) -> None:
        #: This machine's, as its credential has it.
        self.name = login.name
        self.client = Client()
        self.closed = asyncio.Event()
        self.lease_seconds = login.lease_seconds
        #: Set by `open`: the store's id, and its newest revision at that time.
        self.store, self.revision = "", 0
        self._login = login
        self._last_error: Exception | None = None

    @property
    def _patience(self) -> float:
        return min(max(self.lease_seconds / 2, 4), 20)

    async def open(self) -> None:
        problems = []
        for url in random.sample(self._login.urls, len(self._login.urls)):
            try:
                await self._connect(url)
                break
            except (nats.errors.Error, OSError, ValueError) as error:
                await self.close()
                if "authorization violation" in str(error).lower():
                    raise HubRefused(
                        f"The hub refuses the credential of {self.name}: it is wrong, or was "
                        "revoked. Ask for a new invitation."
                    ) from None
                cause = self._last_error or error
                words = getattr(cause, "strerror", None) or str(cause) or "no answer"
                problems.append(f"{url} ({words})")
        else:
            raise HubUnreachable(f"Cannot reach the hub at {', '.join(problems)}.")
        self._jetstream = self.client.jetstream(timeout=self._patience)
        with _explained():
            store, live = await self._bucket(STORE), await self._bucket(LIVE)
        self.store, self.revision = store.config.description or "", store.state.last_seq
        self.lease_seconds = round(live.config.max_age or self.lease_seconds)

    async def _connect(self, url: str) -> None:
        login, closed, tls = self._login, asyncio.Event(), None
        if login.certificate or url.startswith("tls:") or not is_loopback(url):
            tls = ssl.create_default_context(cadata=login.certificate)

        async def on_error(error: Exception) -> None:
            self._last_error = error

        async def on_close() -> None:
            closed.set()

        self.client, self.closed, self._last_error = Client(), closed, None
        await self.client.connect(
            url,
            name=f"dalang {login.name}",
            user=login.name,
            password=login.password,
            tls=tls,
            tls_hostname=login.tls_name,
            inbox_prefix=subjects.inbox(login.name),
            allow_reconnect=False,
            max_reconnect_attempts=1,
            reconnect_time_wait=0,
            connect_timeout=_CONNECT_SECONDS,
            error_cb=on_error,
            closed_cb=on_close,
        )

    async def close(self) -> None:
        with suppress(Exception):  # a dead peer never answers, and a half-open client may raise
            await asyncio.wait_for(self.client.close(), 1)

    async def _bucket(self, bucket: str) -> api.StreamInfo:
        login, is_live = self._login, bucket == LIVE
        # Not through `create_key_value`, which lets any writer wipe a bucket with one header.
        wanted = api.StreamConfig(
            name=subjects.stream(bucket),
            description=new_id(),
            subjects=[subjects.subject(bucket, ">")],
            max_msgs_per_subject=1,
            max_age=login.lease_seconds if is_live else 0,
            duplicate_window=1,
            storage=api.StorageType.MEMORY if is_live else api.StorageType.FILE,
            num_replicas=login.replicas,
            deny_delete=True,
            deny_purge=True,
        )
        try:
            found = await self._jetstream.stream_info(subjects.stream(bucket))
        except NotFoundError:
            if not login.makes_buckets:
                raise HubUnreachable("The hub is still starting.") from None
            return await self._jetstream.add_stream(wanted)
        if login.runs_hub and is_live and found.config.max_age != wanted.max_age:
            return await self._jetstream.update_stream(wanted)
        return found

    async def put(
        self, bucket: str, key: str, value: bytes, after: int | None = None
    ) -> int | None:
        """The new revision. None if the key's present one is not `after`; 0 stands for none."""
        expected = api.Header.EXPECTED_LAST_SUBJECT_SEQUENCE.value
        headers = None if after is None else {expected: str(after)}
        with _explained():
            try:
                subject = subjects.subject(bucket, key)
                return (await self._jetstream.publish(subject, value, headers=headers)).seq
            except APIError as error:
                if error.err_code != _WRONG_REVISION:
                    raise
        return None

    async def get(self, bucket: str, key: str) -> Entry | None:
        with _explained(), suppress(NotFoundError):
            name, subject = subjects.stream(bucket), subjects.subject(bucket, key)
            found = await self._jetstream.get_last_msg(name, subject)
            return Entry(key, found.seq or 0, found.data or b"")
        return None

    async def follow(
        self, bucket: str, keys: str = ">", after: int = 0
    ) -> AsyncGenerator[tuple[list[Entry], bool], None]:
        """Each key's newest value and then every change, in batches, with whether that is all.

        Raises rather than skip one, and when the hub falls silent.
        """
        name, stream, prefix = new_id(), subjects.stream(bucket), subjects.subject(bucket, "")
        config = api.ConsumerConfig(
            name=name,
            filter_subject=prefix + keys,
            deliver_policy=api.DeliverPolicy.BY_START_SEQUENCE,
            opt_start_seq=after + 1,
            ack_policy=api.AckPolicy.NONE,
            inactive_threshold=120,
            mem_storage=True,
            num_replicas=1,
        )
        inbox, arrived, news = self.client.new_inbox(), list[Msg](), asyncio.Event()
        pull = {"batch": _PULLED_AT_ONCE, "max_bytes": _PULLED_BYTES}
        pull["expires"] = int(self._patience * _NANOSECONDS)

        async def collect(message: Msg) -> None:
            arrived.append(message)
            news.set()

        async def ask() -> _Request:
            subject, reply = f"$JS.API.CONSUMER.MSG.NEXT.{stream}.{name}", f"{inbox}.{new_id()}"
            await self.client.publish(subject, json.dumps(pull).encode(), reply=reply)
            now = asyncio.get_running_loop().time()
            return _Request(reply, now + self._patience + _OVERDUE_SECONDS)

        with _explained():
            await self.client.subscribe(f"{inbox}.*", cb=collect)
            if not (await self._jetstream.add_consumer(stream, config)).num_pending:
                yield [], True
            request, count, is_all, entries = await ask(), 0, True, list[Entry]()
            while True:
                try:
                    async with asyncio.timeout_at(request.overdue_at):
                        await news.wait()
                except TimeoutError:  # a busy hub may let a request run out without a word
                    request = await ask()
                    async with asyncio.timeout(self._patience * 1.25):
                        await news.wait()
                news.clear()
                messages, arrived[:] = arrived[:], []
                for message in messages:
                    if not message.reply:  # a status: the request has run out
                        if (message.headers or {}).get(api.Header.STATUS) not in ("408", "409"):
                            raise HubUnreachable("The hub ended its feed.")
                        if message.subject == request.reply:
                            request.owed = 0
                        continue
                    revision, number, pending = _place(message.reply)
                    request.owed, count, is_all = request.owed - 1, count + 1, not pending
                    if number != count:
                        raise HubUnreachable("The hub's feed skipped a change.")
                    entries.append(Entry(message.subject[len(prefix) :], revision, message.data))
                if request.owed <= 0:
                    request = await ask()
                elif not is_all and await _is_set_soon(news):
                    continue  # a backlog that trickles in is still stored in bulk
                # Also when nothing came: what was pending may have been replaced or have expired.
                yield entries, is_all or not entries
                entries = []


async def _is_set_soon(news: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(_TRICKLE_SECONDS):
            await news.wait()
    return news.is_set()


def _place(reply: str) -> tuple[int, int, int]:
    """As `Msg.metadata`, which is too slow for a join: revision, number in the feed, pending."""
    words = reply.split(".")
    first = 5 if len(words) == 9 else 7
    return int(words[first]), int(words[first + 1]), int(words[first + 3])
