"""Publishing through Centrifugo. Events wait in the database, so an outage loses none."""

import asyncio
from typing import TYPE_CHECKING

import sqlalchemy as sa

from dalang.assistant.events import Announced
from dalang.assistant.hub import Hub, Json
from dalang.assistant.keys import channel_of
from dalang.assistant.models import Outgoing
from dalang.assistant.settings import AssistantSettings
from dalang.core.app import App
from dalang.core.errors import Unavailable
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork

if TYPE_CHECKING:
    from aiohttp import ClientSession

_BATCH, _REQUEST_SECONDS = 100, 10


def enqueue(uow: UnitOfWork, events: list[tuple[str, Json]]) -> None:
    uow.session.add_all(Outgoing(user_id=user_id, data=data) for user_id, data in events)


class Outbox:
    """Stores the deltas of all users together, since each commit waits for the disk."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._waiting: list[tuple[str, Json]] = []
        self._storing: asyncio.Task[None] | None = None

    def add(self, user_id: str, data: Json) -> None:
        self._waiting.append((user_id, data))
        if not self._storing or self._storing.done():
            self._storing = self._app.spawn(self._keep_storing())

    async def store(self) -> None:
        """Writes take turns, so any later one comes after all that was added until now."""
        events, self._waiting = self._waiting, []
        if events:
            await self._app.db.write(enqueue, events)
            for user_id in dict(events):
                self._app.reconcilers.wake(RECONCILER, user_id)

    async def _keep_storing(self) -> None:
        while self._waiting:
            await self.store()


async def _deliver(app: App, user_id: str) -> float | None:
    oldest = sa.select(Outgoing).filter_by(user_id=user_id).order_by(Outgoing.number).limit(_BATCH)
    if not (rows := await app.db.read(lambda uow: uow.session.scalars(oldest).all())):
        return None
    import aiohttp

    sent: list[int] = []
    try:
        async with aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(_REQUEST_SECONDS)
        ) as session:
            for row in rows:
                await _publish(app, session, row)
                sent.append(row.number)
    except (aiohttp.ClientError, OSError, ValueError) as error:
        raise Unavailable(f"Centrifugo cannot be reached: {type(error).__name__}.") from None
    finally:
        if sent:
            done = sa.delete(Outgoing).where(Outgoing.number.in_(sent))
            await app.db.write(lambda uow: uow.session.execute(done).close())
    return 0


async def _publish(app: App, session: "ClientSession", row: Outgoing) -> None:
    settings = app.settings.of(AssistantSettings)
    if not settings.centrifugo_url:  # it was turned off with events waiting
        return app.resource(Hub).publish(row.user_id, row.data)
    url = settings.centrifugo_url.rstrip("/").removesuffix("/api") + "/api/publish"
    channel = channel_of(app, row.user_id)
    body = {"channel": channel, "data": row.data, "idempotency_key": row.idempotency_key}
    headers = {"X-API-Key": settings.centrifugo_key}
    async with session.post(url, json=body, headers=headers, allow_redirects=False) as response:
        if response.status != 200:
            raise Unavailable(f"Centrifugo answered HTTP {response.status}.")
        match await response.json(content_type=None):
            case {"error": {"code": int(code)}}:  # its refusals are HTTP 200 too
                raise Unavailable(f"Centrifugo refused with its error {code}. Check its config.")
    return None


RECONCILER = Reconciler(
    "centrifugo",
    pending=lambda uow: uow.session.scalars(sa.select(Outgoing.user_id).distinct()),
    step=_deliver,
    wakes=[wake_on(Announced, lambda event: event.user_id if event.is_stored else None)],
)
