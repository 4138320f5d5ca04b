"""A turn that the model's service ended: try again with backoff, or ask a person."""

from collections import Counter
from datetime import timedelta

import sqlalchemy as sa

from dalang.agents.base import Adapter
from dalang.agents.signals import Choice, Failure
from dalang.core.app import App
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import Holdup, LaunchPlan, Run, RunKind, Wanted, status
from dalang.work.scheduler.api import (
    ROOM_MAY_OPEN,
    AutomaticRun,
    Load,
    Place,
    has_place,
    project_is_held,
)
from dalang.work.stalls import inbox, nudges
from dalang.work.stalls.events import WaitBegan
from dalang.work.stalls.models import Stall, Turn
from dalang.work.stalls.settings import StallSettings

GO_ON = "The model's service failed during your last turn. Go on from where you stopped."
TRY_AGAIN = Choice("Try again", "Tell the agent to go on")
LONGEST_WAIT_MINUTES = 15
#: When this many runs of one agent are failing, automation starts no more on it.
OUTAGE = 3
_LONGEST_ERROR = 500
_UNATTENDED = (RunKind.TASK, RunKind.SPECIALIST)


async def take_over(_app: App, launch: LaunchPlan) -> None:
    launch.is_retried = launch.run.kind in _UNATTENDED


def after_failure(uow: UnitOfWork, turn: Turn, adapter: Adapter, failure: Failure | None) -> None:
    run, settings = turn.run, uow.settings.of(StallSettings)
    has_company = turn.typed and run.kind not in _UNATTENDED
    if failure is Failure.LIMIT or has_company or run.wanted is not Wanted.RUNNING:
        return  # `usage` waits for a limit, and whoever typed has the error before them
    turn.failures, error = turn.failures + 1, turn.last_words[:_LONGEST_ERROR]
    if failure is Failure.LOGIN:
        text = f"The login of {run.agent} was refused: {error}\n\n{adapter.login_remedy()}"
        inbox.ask(uow, turn, Stall.LOGIN, text, TRY_AGAIN)
    elif failure is Failure.PASSING and turn.failures <= settings.max_retries:
        seconds = settings.first_retry_seconds * 2 ** (turn.failures - 1)
        wait = timedelta(seconds=min(seconds, LONGEST_WAIT_MINUTES * 60))
        nudges.wait_until(uow, turn, uow.now + wait, Holdup.RETRY)
    else:
        how = f"{turn.failures} times in a row" if turn.failures > 1 else "its turn"
        text = (
            f"The model's service of {run.agent} failed {how}: {error}\n\nPut that right and try "
            "again, or pause the run and hand it over to another agent."
        )
        inbox.ask(uow, turn, Stall.FAILURE, text, TRY_AGAIN)


def held_agents(uow: UnitOfWork) -> dict[str, str]:
    """Else an outage or an expired login would use up the whole backlog."""
    is_failing = (Run.holdup == Holdup.RETRY) | Turn.stall.in_([Stall.FAILURE, Stall.LOGIN])
    rows = uow.session.execute(sa.select(Run.agent, Turn.stall).join(Run).where(is_failing)).all()
    return {
        agent: f"The model's service is failing for {count} runs of {agent}."
        for agent, count in Counter(agent for agent, _ in rows).items()
        if count >= OUTAGE
    } | {
        agent: f"The login of {agent} was refused. See its question: dalang question list"
        for agent, stall in rows
        if stall is Stall.LOGIN
    }


def reserved_places(uow: UnitOfWork) -> list[Place]:
    due = (turn.run for turn in _waiting(uow) if turn.due_at and turn.due_at <= uow.now)
    return [Place(run.project_id, run.agent) for run in due]


def _waiting(uow: UnitOfWork) -> list[Turn]:
    query = sa.select(Turn).join(Run).where(Run.holdup == Holdup.RETRY)
    return list(uow.session.scalars(query.order_by(Turn.due_at)))


def _obstacle(uow: UnitOfWork, run: Run) -> str | None:
    """What a person started needs no place."""
    if uow.session.get(AutomaticRun, run.id) is None:
        return None
    return project_is_held(uow, run.project, None if has_place(uow, run) else Load.now(uow))


def retry_due(uow: UnitOfWork) -> float | None:
    """Returns the seconds until the next one is due."""
    most, waits = uow.settings.of(StallSettings).max_retries, []
    for turn in _waiting(uow):
        due, failed = turn.due_at or uow.now, f"The turn failed: {turn.last_words[:_LONGEST_ERROR]}"
        retry = f"Retry {turn.failures} of {most}"
        if due > uow.now:
            waits.append((due - uow.now).total_seconds())
            status.refresh(uow, turn.run, f"{retry} is at {nudges.clock_time(due)}. {failed}")
        elif obstacle := _obstacle(uow, turn.run):
            status.refresh(uow, turn.run, f"{retry} has to wait. {obstacle} {failed}")
        else:
            nudges.tell(uow, turn, GO_ON, f"{retry} is under way. {failed}")
    return min(waits, default=None)


async def _step(app: App, _key: str) -> float | None:
    return await app.db.write(retry_due) if await app.db.read(_waiting) else None


RECONCILER = Reconciler(
    "retries",
    lambda uow: ["all"] if _waiting(uow) else [],
    _step,
    [wake_on(WaitBegan, lambda event: "all"), *ROOM_MAY_OPEN],
)
