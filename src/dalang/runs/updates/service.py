import asyncio
import time
from contextlib import suppress

from dalang import __version__
from dalang.base.notifications.api import Level, notify
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, Unavailable
from dalang.core.home import Home
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import HAS_PROCESS, Run
from dalang.runs.updates.events import UpdateFinished, UpdateRequested
from dalang.runs.updates.schemas import UpdateOutcome, UpdateRequest, UpdateStatus
from dalang.system import installation, supervision

_KEPT_SECONDS = 600


class Updates:
    def __init__(self, _: App) -> None:
        self.offer, self.stale_at = installation.Offer(), 0.0
        #: Set once an update is confirmed, for the supervisor to install.
        self.requirement: str | None = None


async def _look(app: App, *, fresh: bool) -> installation.Offer:
    state = app.resource(Updates)
    async with app.lock("update check"):
        if fresh or time.monotonic() > state.stale_at:
            state.offer = await asyncio.to_thread(installation.look)
            state.stale_at = time.monotonic() + _KEPT_SECONDS
        return state.offer


def last_outcome(home: Home) -> UpdateOutcome | None:
    with suppress(OSError, ValueError):
        return UpdateOutcome.model_validate_json(home.update_outcome.read_bytes())
    return None


def describe(home: Home, offer: installation.Offer, live_runs: int) -> UpdateStatus:
    return UpdateStatus(
        current=offer.current,
        latest=offer.latest,
        source=offer.source,
        available=offer.requirement is not None,
        problem=offer.problem,
        supervised=supervision.restarts() is not None,
        live_runs=live_runs,
        last=last_outcome(home),
    )


def _count_live(uow: UnitOfWork) -> int:
    return uow.count(Run, HAS_PROCESS)


async def show(app: App, actor: Actor, fresh: bool = False) -> UpdateStatus:
    offer = await _look(app, fresh=fresh and actor.is_admin)
    return describe(app.home, offer, await app.db.read(_count_live))


async def request(app: App, actor: Actor, asked: UpdateRequest) -> UpdateStatus:
    by_hand = "Run `dalang stop`, then `dalang update`."
    if (restarts := supervision.restarts()) is None:
        raise Conflict(f"Nothing would start this server again. {by_hand}", code="not_supervised")
    if restarts >= supervision.MOST_RESTARTS:
        raise Conflict(
            f"This server has restarted for {restarts} updates, which is the most. {by_hand}",
            code="too_many_updates",
        )
    offer = await _look(app, fresh=True)
    if offer.problem or not offer.requirement:
        raise Conflict(offer.problem or f"Dalang {offer.current} is the latest.", code="no_update")
    status = describe(app.home, offer, await app.db.read(_count_live))
    if not asked.confirm:
        raise Conflict(
            f"The server will be away while it installs {offer.latest}. Live runs, which go on "
            f'meanwhile: {status.live_runs}. Send {{"confirm": true}} to go ahead.',
            code="update_unconfirmed",
        )
    await app.db.write(lambda uow: uow.record(UpdateRequested(latest=str(offer.latest)), actor))
    app.resource(Updates).requirement = offer.requirement
    app.stopping.set()
    return status


async def tell_outcome(app: App) -> None:
    """At the first boot after an update."""
    told = app.home.update_outcome.with_suffix(".told")
    if (outcome := last_outcome(app.home)) is None:
        return
    if told.exists() and told.read_text() == outcome.time.isoformat():
        return

    def tell(uow: UnitOfWork) -> None:
        uow.record(UpdateFinished(ok=outcome.ok, version=__version__))
        key = f"update:{outcome.time.isoformat()}"
        if outcome.ok:
            is_same = outcome.new_version == outcome.old_version  # another commit
            title = "Dalang was updated" + ("" if is_same else f" to {outcome.new_version}")
            notify(uow, key, Level.INFO, title, "Reload any page that is still open.")
        else:
            title = f"The update failed, and Dalang {outcome.old_version} is back"
            notify(uow, key, Level.ERROR, title, outcome.reason or "")

    with suppress(Unavailable, OSError):
        await app.db.write(tell)
        told.write_text(outcome.time.isoformat())
