"""Telling a user's browsers, through Centrifugo or the embedded hub."""

from collections.abc import Callable
from functools import partial

from dalang.assistant.centrifugo import Outbox, enqueue
from dalang.assistant.events import Announced
from dalang.assistant.hub import Hub, Json
from dalang.assistant.settings import AssistantSettings
from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork


def event(kind: str, run_id: str | None, **fields: object) -> Json:
    return {"type": kind, "run_id": run_id, **fields}


def announce(uow: UnitOfWork, user_id: str, *events: Json) -> None:
    """Publish once the transaction has committed."""
    if is_stored := bool(uow.settings.of(AssistantSettings).centrifugo_url):
        enqueue(uow, [(user_id, data) for data in events])
    uow.record(Announced(user_id=user_id, publications=list(events), is_stored=is_stored))


def publisher(app: App, user_id: str) -> Callable[[Json], None]:
    """For what changes nothing in the database. Chosen once, since a setting costs a `stat`."""
    if app.settings.of(AssistantSettings).centrifugo_url:
        return partial(app.resource(Outbox).add, user_id)
    return partial(app.resource(Hub).publish, user_id)


def position(app: App, user_id: str) -> int | None:
    if app.settings.of(AssistantSettings).centrifugo_url:
        return None
    return app.resource(Hub).channel(user_id).offset


def browser_url(settings: AssistantSettings) -> str | None:
    if not settings.centrifugo_url:
        return None
    base = settings.centrifugo_url.rstrip("/").removesuffix("/api").removeprefix("http")
    return settings.centrifugo_client_url or f"ws{base}/connection/websocket"
