"""Asking for a repair, and landing the task again after it."""

import sqlalchemy as sa

from dalang.core.actors import SYSTEM, Actor, Capability
from dalang.core.errors import Conflict
from dalang.core.unit_of_work import UnitOfWork
from dalang.features.landing.events import LandingChanged
from dalang.features.landing.models import Landing, Repairer
from dalang.features.landing.policy import policy_of
from dalang.features.landing.service import enqueue
from dalang.features.landing.states import get_landing, latest, set_repairing
from dalang.features.notifications.models import Level
from dalang.features.notifications.service import notify
from dalang.features.repairs.events import RepairGivenUp, RepairRequested
from dalang.features.repairs.models import Repair, RepairState
from dalang.features.runs.events import RunEnded
from dalang.features.runs.models import Outcome
from dalang.features.tasks.events import TaskFinished
from dalang.features.tasks.models import Stage
from dalang.features.tasks.schemas import TaskDetail
from dalang.features.tasks.views import detail, get_task

MOST_AUTOMATIC = 2


def request_repair(uow: UnitOfWork, actor: Actor, task_id: str, by: Repairer) -> TaskDetail:
    actor.require(Capability.GIT_OPERATE, Capability.RUNS_SPAWN)
    task = get_task(uow, task_id)
    landing = latest(uow, task)
    if landing is None or not landing.repairable:
        raise Conflict(f"Task {task.id} has no conflict or failed verify to repair.")
    earlier = uow.session.get(Repair, landing.id)
    if not (earlier and earlier.state is RepairState.SENT):
        if obstacle := _obstacle(landing):
            raise Conflict(obstacle)
        _want(uow, actor, landing, by)
    return detail(uow, task)


def _obstacle(landing: Landing) -> str | None:
    task = landing.task
    if task.run is None or task.stage is not Stage.DONE:
        return f"Task {task.id} is not a finished task of an agent."
    if task.run.busy or task.finish_request:
        return f"The agent of task {task.id} is at work. Wait for it, or send it a message."
    return None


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
        if not landing.repairing:  # it was withdrawn, cancelled or landed again by hand
            repair.state = RepairState.ENDED
        return
    if not landing.repairable or _obstacle(landing):
        return
    by = policy_of(uow, landing.project_id, landing.task_id).repair
    tried = uow.count(Repair, Repair.task_id == landing.task_id, Repair.automatic)
    if by is not Repairer.NOBODY and tried < MOST_AUTOMATIC:
        _want(uow, SYSTEM, landing, by)


def on_finished(uow: UnitOfWork, finished: TaskFinished) -> None:
    if repair := open_repair(uow, finished.task_id, RepairState.SENT):
        enqueue(uow, SYSTEM, repair.landing.task, {"automatic": repair.landing.automatic})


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
