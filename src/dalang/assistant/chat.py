"""Running turns. They belong to the server, so no request or tab needs to stay open."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from dalang.assistant import realtime, turns
from dalang.assistant.centrifugo import Outbox
from dalang.assistant.failures import TurnFailed
from dalang.assistant.hub import Hub, Json
from dalang.assistant.models import TurnState
from dalang.assistant.narration import Narration
from dalang.assistant.partials import Partials
from dalang.assistant.schemas import Activity, Conversation
from dalang.assistant.settings import AssistantSettings
from dalang.assistant.turns import Job, Outcome
from dalang.base.accounts.api import Role, UserChanged, UserRemoved
from dalang.core.app import App
from dalang.core.errors import Unavailable
from dalang.core.events import Event
from dalang.core.logs import log
from dalang.core.unit_of_work import UnitOfWork

_STORAGE_RETRY_SECONDS = 2


@dataclass
class _Live:
    narration: Narration
    talking: asyncio.Task[str | None]
    ended: asyncio.Event = field(default_factory=asyncio.Event)


def _live(_app: App) -> dict[str, _Live]:
    return {}


def _lock(app: App, user_id: str) -> asyncio.Lock:
    """Held while a turn begins or ends, so that the database and `_live` are seen to agree."""
    return app.lock("assistant", user_id)


async def submit(
    app: App, user_id: str, add: Callable[[UnitOfWork], tuple[str, Job | None]]
) -> str:
    async with _lock(app, user_id):
        run_id, job = await app.db.write(add)
        if job:
            _launch(app, job)
    return run_id


async def stop(app: App, user_id: str) -> None:
    async with _lock(app, user_id):
        live = app.resource(_live).get(user_id)
    if live:
        live.talking.cancel()
        await live.ended.wait()


async def conversation(app: App, user_id: str) -> Conversation:
    async with _lock(app, user_id):
        shown = await app.db.read(turns.shown, user_id)
    live = app.resource(_live).get(user_id)
    for turn in shown:
        if live and turn.state is TurnState.RUNNING:
            turn.text = live.narration.text
            turn.activities = [Activity(**each) for each in live.narration.activities]
    question = shown[-1].question if shown else None
    return Conversation(
        state="working" if live else "waiting_user" if question else "idle",
        turns=shown,
        question=question,
        offset=realtime.position(app, user_id),
    )


async def end_interrupted(app: App) -> None:
    """At boot. A turn is never sent twice, since the agent may have acted on it."""
    app.resource(Hub)  # listening from before the first announcement
    for turn in await app.db.read(turns.running):
        outcome = Outcome(TurnState.FAILED, "agent_interrupted", turn.text, turn.activities)
        if waited := await app.db.write(turns.finish, turn.number, outcome):
            _launch(app, waited)


def _launch(app: App, job: Job) -> None:
    secrets = (job.machine.api_key, app.settings.of(AssistantSettings).internal_token)
    to_browsers = realtime.publisher(app, job.user_id)

    def publish(event: Json) -> None:
        to_browsers(event)
        app.resource(Partials).note(job.run_id, narration)

    narration = Narration(job.run_id, publish, secrets)
    live = _Live(narration, app.spawn(_talk(app, job, narration)))
    app.resource(_live)[job.user_id] = live
    app.spawn(_see_through(app, job, live))


async def _talk(app: App, job: Job, narration: Narration) -> str | None:
    """Returns the failure's code, if it failed."""
    from dalang.assistant import hermes

    try:
        async with asyncio.timeout(app.settings.of(AssistantSettings).turn_timeout):
            await hermes.converse(job, narration.say, narration.act)
    except TimeoutError:
        return "agent_timeout"
    except TurnFailed as failure:
        details = {"user_id": job.user_id, "code": failure.code, "cause": failure.cause}
        log.warning("assistant_turn_failed", extra=details)
        return failure.code
    return None


async def _see_through(app: App, job: Job, live: _Live) -> None:
    def stop_if_barred(event: Event) -> None:
        match event:
            case UserRemoved() | UserChanged(disabled=True) | UserChanged(role=Role.CLIENT):
                if event.user_id == job.user_id:
                    live.talking.cancel()

    with app.events.listening(stop_if_barred):
        await asyncio.wait([live.talking])
    outcome = _outcome(live)
    with suppress(Unavailable):
        await app.resource(Outbox).store()
    while True:
        with suppress(Unavailable):
            async with _lock(app, job.user_id):
                waited = await app.db.write(turns.finish_job, job, outcome)
                del app.resource(_live)[job.user_id]
                if waited:
                    _launch(app, waited)
            return live.ended.set()
        await asyncio.sleep(_STORAGE_RETRY_SECONDS)


def _outcome(live: _Live) -> Outcome:
    said = live.narration
    said.close()
    ended = partial(Outcome, text=said.text, activities=list(said.activities))
    if live.talking.cancelled():
        return ended(TurnState.STOPPED)
    if error := "agent_error" if live.talking.exception() else live.talking.result():
        return ended(TurnState.FAILED, error)
    return ended(TurnState.DONE, question=said.question)
