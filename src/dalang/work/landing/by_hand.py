"""Recording what happened to a task's work outside the merge queue."""

import sqlalchemy as sa

from dalang.core.actors import SYSTEM
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.landing.batching import label
from dalang.work.landing.models import Landing, LandingState
from dalang.work.landing.service import add_landing
from dalang.work.landing.states import (
    IS_UNDER_WAY,
    announce,
    get_landing,
    latest,
    look_at,
    set_state,
)
from dalang.work.tasks.api import Task, TaskChanged, WorkOutcome, set_held

#: Finished work that the queue does not have in hand.
AWAITED = (WorkOutcome.READY, WorkOutcome.REFUSED)


def record_merged(uow: UnitOfWork, seen: Task, landing: Landing) -> None:
    task = uow.session.get_one(Task, seen.id)
    is_as_seen = (task.end_commit, task.landing) == (seen.end_commit, seen.landing)
    if not is_as_seen or task.outcome not in AWAITED or task.finish_request or task.is_busy:
        return
    task.end_commit, task.problem = landing.source, None
    set_held(uow, task)
    add_landing(uow, SYSTEM, task, landing)
    task.landing = landing.summary
    reason = f"Its work reached {landing.target} without a landing of its own."
    set_state(uow, landing.id, LandingState.LANDED, reason)


def record_taken_off(uow: UnitOfWork, landing_id: str, tip: str) -> None:
    """As a revert that made no commit. One that was asked for has nothing left to do."""
    landing = get_landing(uow, landing_id)
    if landing.state is not LandingState.LANDED:
        return
    revert = uow.session.scalar(
        sa.select(Landing).filter_by(reverts=landing.id).where(IS_UNDER_WAY)
    )
    if revert and revert.passed_commit == tip:
        return  # the queue has just done it
    if revert:
        look_at(uow, revert)  # the rest of its batch goes on without it
    else:
        revert = add_landing(uow, SYSTEM, landing.task, landing.new_revert())
    revert.part_on = revert.part_commit = tip
    revert.passed_commit = revert.passed_on = revert.verify = None
    set_state(uow, revert.id, LandingState.LANDED, label(uow, revert))


def record_back(uow: UnitOfWork, landing_id: str, commit: str) -> None:
    landing = get_landing(uow, landing_id)
    task, newest = landing.task, latest(uow, landing.task)
    if (
        task.outcome is not WorkOutcome.REVERTED
        or (task.deciding_landing or {})["id"] != landing.id
    ):
        return
    reason = f"It is back on {landing.queue.label}."
    standing = {"task_id": task.id, "reverts": landing.id, "state": LandingState.LANDED}
    for revert in uow.session.scalars(sa.select(Landing).filter_by(**standing)).all():
        revert.state, revert.reason = LandingState.REVERTED, reason
        announce(uow, revert)
    landing.state, landing.reason, landing.found_at = LandingState.LANDED, reason, commit
    if newest and newest is not landing and newest.state is LandingState.LANDED:
        task.earlier_landing = None
    _show(uow, landing)
    announce(uow, landing)


def record_place(uow: UnitOfWork, landing_id: str, /, **place: object) -> None:
    """Where its work is now. That is no news, so nothing that follows landings is told."""
    landing = get_landing(uow, landing_id)
    for name, value in place.items():
        setattr(landing, name, value)
    _show(uow, landing)


def record_on_base(uow: UnitOfWork, landing_id: str) -> None:
    """The base has got a side branch, as far as this landing."""
    last = get_landing(uow, landing_id)
    aside = sa.select(Landing.id).filter_by(project_id=last.project_id, target=last.target)
    aside = aside.where(Landing.aside.is_(True), Landing.ended_at <= last.ended_at)
    for each in uow.session.scalars(aside).all():
        record_place(uow, each, aside=False)


def _show(uow: UnitOfWork, landing: Landing) -> None:
    shown = (Task.landing["id"].as_string(), Task.earlier_landing["id"].as_string())
    # Work that it did for another task is shown there too, and that task has no worktree.
    others = sa.select(Task).filter_by(project_id=landing.project_id, worktree_id=None)
    others = others.where(sa.literal(landing.id).in_(shown))
    for task in (landing.task, *uow.session.scalars(others)):
        summaries = [
            landing.summary if each and each["id"] == landing.id else each
            for each in (task.landing, task.earlier_landing)
        ]
        task.landing, task.earlier_landing = summaries
        uow.record(TaskChanged(fields=["landing"], **task.subjects()))
