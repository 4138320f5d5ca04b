"""Telling a user's browsers, through Centrifugo or the embedded hub."""

from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork
from dalang.features.assistant.centrifugo import Outbox, enqueue
from dalang.features.assistant.events import Announced
from dalang.features.assistant.hub import Hub, Json
from dalang.features.assistant.settings import AssistantSettings


def event(kind: str, run_id: str | None, **fields: object) -> Json:
    return {"type": kind, "run_id": run_id, **fields}


def announce(uow: UnitOfWork, user_id: str, *events: Json) -> None:
    """Publish once the transaction has committed."""
    if is_stored := bool(uow.settings.of(AssistantSettings).centrifugo_url):
        enqueue(uow, [(user_id, data) for data in events])
    uow.record(Announced(user_id=user_id, publications=list(events), is_stored=is_stored))


def stream(app: App, user_id: str, data: Json) -> None:
    """Publish now, for what changes nothing in the database."""
    if app.settings.of(AssistantSettings).centrifugo_url:
        app.resource(Outbox).add(user_id, data)
    else:
        app.resource(Hub).publish(user_id, data)


def position(app: App, user_id: str) -> int | None:
    if app.settings.of(AssistantSettings).centrifugo_url:
        return None
    return app.resource(Hub).channel(user_id).offset


def browser_url(settings: AssistantSettings) -> str | None:
    if not settings.centrifugo_url:
        return None
    base = settings.centrifugo_url.rstrip("/").removesuffix("/api").removeprefix("http")
    return settings.centrifugo_client_url or f"ws{base}/connection/websocket"
