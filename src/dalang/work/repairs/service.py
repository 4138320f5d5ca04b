"""Asking for a repair, and landing the task again after it."""

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.core.actors import SYSTEM, Actor
from dalang.core.errors import Conflict
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages import api as messages
from dalang.runs.runs.api import Outcome, RunEnded, status
from dalang.work.landing.api import (
    Landing,
    LandingChanged,
    LandingState,
    enqueue,
    get_landing,
    latest,
    policy_of,
    set_repairing,
)
from dalang.work.repairs.events import RepairGivenUp, RepairRequested
from dalang.work.repairs.models import Repair, RepairState
from dalang.work.tasks.api import (
    Repairer,
    TaskAction,
    TaskDetail,
    TaskFinished,
    actions,
    detail,
    get_task,
    listens,
    require,
)

MOST_AUTOMATIC = 2
_REMINDER = (
    "Your turn ended, but you have changed nothing since the test failed. Go on with the fix. If "
    "you need a decision of the user's, ask with your question tool or `dalang ask`. If nothing "
    "needs to change, say why and end your turn."
)


def request_repair(uow: UnitOfWork, actor: Actor, task_id: str, by: Repairer) -> TaskDetail:
    task = get_task(uow, task_id)
    landing = latest(uow, task)
    earlier = uow.session.get(Repair, landing.id) if landing else None
    if not (earlier and earlier.state is RepairState.SENT):
        require(uow, task, TaskAction.REPAIR)
        if landing is None:
            raise Conflict(f"Task {task.id} was refused on another machine. Land it again here.")
        _want(uow, actor, landing, by)
    return detail(uow, task)


def _want(uow: UnitOfWork, actor: Actor, landing: Landing, by: Repairer) -> None:
    repair = Repair(
        landing_id=landing.id,
        task_id=landing.task_id,
        by=by,
        automatic=actor is SYSTEM,
        state=RepairState.WANTED,
    )
    uow.session.merge(repair)
    landing.task.problem = None  # it is the agent's now
    set_repairing(uow, landing, True)
    uow.record(RepairRequested(by=by, **landing.task.subjects()), actor)


def open_repair(uow: UnitOfWork, task_id: str | None, state: RepairState) -> Repair | None:
    return uow.session.scalar(sa.select(Repair).filter_by(task_id=task_id, state=state))


def on_landing_changed(uow: UnitOfWork, changed: LandingChanged) -> None:
    landing = get_landing(uow, changed.landing_id)
    if repair := uow.session.get(Repair, landing.id):
        if not landing.repairing and repair.state is not RepairState.UNFINISHED:
            # Else it was withdrawn, cancelled or landed again by hand.
            was_refused = repair.state is RepairState.SENT and landing.task.problem
            repair.state = RepairState.UNFINISHED if was_refused else RepairState.ENDED
        return
    if not landing.repairable or actions.refusal(landing.task, TaskAction.REPAIR):
        return
    by = policy_of(uow, landing.project_id, landing.task_id).repair
    tried = uow.count(Repair, Repair.task_id == landing.task_id, Repair.automatic)
    if by is not Repairer.NOBODY and tried < MOST_AUTOMATIC:
        _want(uow, SYSTEM, landing, by)
    elif earlier := _repair_before(uow, landing):
        state = RepairState.UNFINISHED
        uow.add(
            Repair(
                landing=landing,
                task_id=landing.task_id,
                by=earlier.by,
                automatic=False,
                state=state,
            )
        )


def _repair_before(uow: UnitOfWork, landing: Landing) -> Repair | None:
    """That of the task's landing just before this one."""
    earlier = (Landing.task_id == landing.task_id, Landing.requested_at < landing.requested_at)
    query = sa.select(Landing.id).where(*earlier).order_by(Landing.requested_at.desc())
    previous = uow.session.scalar(query.limit(1))
    return uow.session.get(Repair, previous) if previous else None


def on_finished(uow: UnitOfWork, finished: TaskFinished) -> None:
    landing = latest(uow, get_task(uow, finished.task_id, even_deleted=True))
    if (repair := uow.session.get(Repair, landing.id) if landing else None) is None:
        return
    if repair.state is RepairState.SENT:
        rejoins = not _remind(uow, repair, finished.end_commit)
    else:
        is_new = finished.end_commit != repair.landing.source
        rejoins = repair.state is RepairState.UNFINISHED and is_new
    if rejoins:
        repair.state = RepairState.ENDED
        enqueue(uow, SYSTEM, repair.landing.task, {"automatic": repair.landing.automatic})


def _remind(uow: UnitOfWork, repair: Repair, end_commit: str | None) -> bool:
    """Once, if the test was red and its agent has changed nothing. Says whether it did."""
    run, is_red = repair.landing.task.run, repair.landing.state is LandingState.FAILED
    if not (run and is_red and end_commit == repair.given_commit and listens(run)):
        return False
    repair.given_commit = None
    messages.enqueue(uow, run, _REMINDER).wakes = True
    status.set_complete(uow, run, False, "It has changed nothing, and is being reminded.")
    return True


def on_run_ended(uow: UnitOfWork, ended: RunEnded) -> None:
    repair = open_repair(uow, ended.task_id, RepairState.SENT)
    if repair and ended.outcome in (Outcome.FAILED, Outcome.STOPPED):
        give_up(uow, repair.landing_id, "Its run ended before it had finished.")


def give_up(uow: UnitOfWork, landing_id: str, reason: str) -> None:
    landing = get_landing(uow, landing_id)
    set_repairing(uow, landing, False)
    uow.record(given_up := RepairGivenUp(reason=reason, **landing.task.subjects()))
    title = f"Could not repair: {landing.title}"
    notify(uow, f"repair:{landing.id}", Level.ERROR, title, reason, about=given_up)
