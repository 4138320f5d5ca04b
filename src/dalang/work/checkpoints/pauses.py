"""`run pause`: ask the agent for a checkpoint, then free its process."""

from datetime import timedelta

import sqlalchemy as sa

from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages import api as messages
from dalang.runs.messages.api import Message
from dalang.runs.runs.api import (
    END_SECONDS,
    Outcome,
    RunEnded,
    RunOut,
    RunSettled,
    RunStatus,
    Wanted,
    adapter_of,
    get_run,
    request_end,
    status,
    until_ended,
)
from dalang.work.checkpoints.events import PauseRequested
from dalang.work.checkpoints.models import Pause
from dalang.work.checkpoints.points import PAUSE_REQUESTS
from dalang.work.checkpoints.settings import CheckpointSettings
from dalang.work.checkpoints.wal import WAL_PATH

_REQUEST = (
    "Pause now. Start nothing new, write any unsaved work to disk, and rewrite your checkpoint "
    f"{WAL_PATH} whole: under `## chain` the steps as they really stand (`- [x]` done, `- [!]` in "
    "progress, `- [ ]` not started), under `## next` one instruction, and under `## verify` the "
    "checks to run first. Do not commit it or report a phase that is not finished. Then end your "
    "turn."
)


async def pause_run(app: App, actor: Actor, run_id: str, *, at_once: bool = False) -> RunOut:
    """Replies when it is parked."""
    run_id = await app.db.write(request_pause, actor, run_id, at_once)
    patience = app.settings.of(CheckpointSettings).pause_timeout + END_SECONDS
    return RunOut.model_validate(await until_ended(app, run_id, patience))


def request_pause(uow: UnitOfWork, actor: Actor, run_id: str, at_once: bool = False) -> str:
    run = get_run(uow, run_id)
    if run.is_over:
        raise Conflict(f"Run {run.id} has ended, so there is nothing to pause.", code="run_ended")
    # One that waits in a dialog cannot be asked, and one that is complete has nothing to add.
    can_be_asked = run.status in (RunStatus.WORKING, RunStatus.IDLE) and run.worktree is not None
    if at_once or not can_be_asked or not adapter_of(uow.settings, run).has_turns:
        request_end(uow, run, Wanted.PARKED, actor)
    elif run.wanted is Wanted.RUNNING and not uow.session.get(Pause, run.id):
        seconds = uow.settings.of(CheckpointSettings).pause_timeout
        own = filter(None, (ask(uow, run) for ask in uow.plugins.get(PAUSE_REQUESTS)))
        message = messages.enqueue(uow, run, next(own, _REQUEST), actor)
        deadline = uow.now + timedelta(seconds=seconds)
        uow.add(Pause(run_id=run.id, message_id=message.id, deadline=deadline))
        uow.record(PauseRequested(**run.subjects()), actor)
        status.refresh(uow, run, "Pausing: it was asked for a checkpoint.")
    return run.id


def on_settled(uow: UnitOfWork, settled: RunSettled) -> None:
    if uow.session.get(Pause, settled.run_id):
        request_end(uow, get_run(uow, settled.run_id), Wanted.PARKED)


def on_run_ended(uow: UnitOfWork, ended: RunEnded) -> None:
    if not (pause := uow.session.get(Pause, ended.run_id)):
        return
    uow.session.delete(pause)
    uow.session.flush()
    messages.withdraw(uow, uow.session.get_one(Message, pause.message_id))
    if ended.outcome is Outcome.INTERRUPTED:
        request_end(uow, get_run(uow, ended.run_id), Wanted.PARKED)


def _park_if_late(uow: UnitOfWork, run_id: str) -> float | None:
    if not (pause := uow.session.get(Pause, run_id)):
        return None
    if (left := (pause.deadline - uow.now).total_seconds()) > 0:
        return left
    request_end(uow, get_run(uow, run_id), Wanted.PARKED)
    return None


RECONCILER = Reconciler(
    "pauses",
    lambda uow: uow.session.scalars(sa.select(Pause.run_id)),
    lambda app, run_id: app.db.write(_park_if_late, run_id),
    [wake_on(PauseRequested, lambda event: event.run_id)],
)
