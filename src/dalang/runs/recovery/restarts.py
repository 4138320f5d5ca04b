"""One pass over the interrupted runs, oldest first: restart, wait, or give up."""

from datetime import timedelta
from itertools import takewhile

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.core.app import App
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.settings import SettingChanged
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.recovery.settings import RecoverySettings
from dalang.runs.runs.api import (
    AT_REST,
    Cause,
    Launch,
    Outcome,
    Run,
    RunEnded,
    RunKind,
    RunSettings,
    RunStatus,
    RunStatusChanged,
    Wanted,
    count_at_work,
    request_end,
    status,
    try_relaunch,
)

CRASH_LOOP_WINDOW = timedelta(minutes=10)
_LONGEST_DELAY = 60
_INTERRUPTED = sa.select(Run).where(Run.status == RunStatus.INTERRUPTED)


def restart_due(uow: UnitOfWork) -> float | None:
    """Returns the seconds until the next one is due, if any is backing off."""
    settings, cap = uow.settings.of(RecoverySettings), uow.settings.of(RunSettings).max_automatic
    free, waits = cap - count_at_work(uow), []
    if not settings.enabled or uow.settings.problem():
        return None
    for run in uow.session.scalars(_INTERRUPTED.order_by(Run.status_since)).all():
        restarts = _recent_restarts(uow, run)
        delay = min(settings.first_delay * 2 ** (restarts - 1), _LONGEST_DELAY) if restarts else 0
        wait = (run.status_since - uow.now).total_seconds() + delay
        if run.kind is RunKind.SHELL:  # it has nothing to go on with
            request_end(uow, run, Wanted.STOPPED)
        elif restarts >= settings.max_restarts:
            _give_up(
                uow, run, f"It kept crashing, so after {restarts} restarts it was left stopped."
            )
        elif restarts and wait > 0:
            waits.append(min(wait, delay))
        elif free > 0:
            free -= _restart(uow, run)
        else:
            note = f"It restarts when fewer than {cap} runs are at work (runs.max_automatic)."
            status.announce(uow, run, RunStatus.INTERRUPTED, note)
    return min(waits, default=None)


def _recent_restarts(uow: UnitOfWork, run: Run) -> int:
    """Since a person last started it. One that lasted the whole window wipes the slate."""
    recent = Launch.run_id == run.id, Launch.requested_at > run.status_since - CRASH_LOOP_WINDOW
    query = sa.select(Launch.cause).where(*recent).order_by(Launch.requested_at.desc())
    return len(list(takewhile(lambda cause: cause is Cause.RECOVERY, uow.session.scalars(query))))


def _restart(uow: UnitOfWork, run: Run) -> bool:
    if refusal := try_relaunch(uow, run, Cause.RECOVERY):
        _give_up(uow, run, f"It could not be restarted: {refusal}")
    return refusal is None


def _give_up(uow: UnitOfWork, run: Run, why: str) -> None:
    detail = f"{why} Its work is kept; go on with `dalang run resume {run.id}`."
    run.launch.outcome = Outcome.FAILED
    status.announce(uow, run, RunStatus.FAILED, detail)
    ended = RunEnded(
        launch_id=run.launch_id, outcome=Outcome.FAILED, exit_code=run.exit_code, **run.subjects()
    )
    uow.record(ended)
    title = f"Run failed: {run.title}"
    notify(uow, f"failed:{run.launch_id}", Level.ERROR, title, detail, about=ended)


def _pending(uow: UnitOfWork) -> list[str]:
    return ["all"] if uow.session.scalar(sa.select(_INTERRUPTED.exists())) else []


async def _step(app: App, _key: str) -> float | None:
    return await app.db.write(restart_due) if await app.db.read(_pending) else None


RECONCILER = Reconciler(
    "recovery",
    _pending,
    _step,
    [
        *(wake_on(kind, lambda event: "all") for kind in (RunEnded, SettingChanged)),
        wake_on(RunStatusChanged, lambda e: "all" if e.status in AT_REST else None),
    ],
)
