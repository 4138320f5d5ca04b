"""Recording what becomes of a landing, and what that means for its task."""

from collections.abc import Sequence

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.core.actors import SYSTEM, Actor
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages.api import is_outstanding
from dalang.system.git import printable
from dalang.work.landing.events import LandingChanged, LandingRequested
from dalang.work.landing.models import ARRIVED, IN_LINE, UNDER_WAY, Landing, LandingState
from dalang.work.tasks import api as tasks
from dalang.work.tasks.api import LandingSummary, Stage, Task, has_arrived, set_held

IS_UNDER_WAY = Landing.state.in_(UNDER_WAY)
IS_IN_LINE = Landing.state.in_(IN_LINE)
_MOST_FILES = 200
_NEWS = {
    LandingState.LANDED: (Level.INFO, "Landed"),
    LandingState.WAITING: (Level.WARNING, "Waiting to land"),
    LandingState.FAILED: (Level.ERROR, "Did not land"),
    LandingState.CONFLICT: (Level.ERROR, "Did not land"),
}


def get_landing(uow: UnitOfWork, landing_id: str) -> Landing:
    return uow.session.get_one(Landing, landing_id)


def latest(uow: UnitOfWork, task: Task) -> Landing | None:
    """Of the task's own work; never a revert, nor one that another machine made."""
    return uow.session.get(Landing, task.landing["id"]) if task.landing else None


def under_way(uow: UnitOfWork, task_id: str) -> Landing | None:
    query = sa.select(Landing).where(Landing.task_id == task_id, Landing.reverts.is_(None))
    return uow.session.scalar(query.where(IS_UNDER_WAY))


def reverts_under_way(uow: UnitOfWork) -> Sequence[sa.Row[str, str | None]]:
    """Each one's task, and the landing that it takes off."""
    query = sa.select(Landing.task_id, Landing.reverts)
    return uow.session.execute(query.where(IS_UNDER_WAY, Landing.reverts.is_not(None))).all()


def look_at(uow: UnitOfWork, landing: Landing, by: Actor = SYSTEM) -> None:
    subjects = landing.task.subjects()
    where = {"queue": landing.queue.key, "destination": landing.destination}
    uow.record(LandingRequested.model_validate({"landing_id": landing.id, **where, **subjects}), by)


def set_state(
    uow: UnitOfWork,
    landing_id: str,
    state: LandingState,
    reason: str | None = None,
    files: Sequence[str] = (),
) -> Landing:
    """A landing that has ended stays so, unless its work reached the target all the same."""
    landing = get_landing(uow, landing_id)
    given_up = landing.state in (LandingState.FAILED, LandingState.REPLACED)
    overtaken = given_up and state is LandingState.LANDED
    if not (landing.state in UNDER_WAY or overtaken):
        return landing
    if (landing.state, landing.reason) == (state, reason):
        return landing
    landing.state, landing.reason = state, reason
    landing.files = [printable(file) for file in files[:_MOST_FILES]]
    landing.ended_at = None if state in UNDER_WAY else uow.now
    if state is LandingState.LANDED:
        landing.found_at = landing.merged_as or landing.part_commit
        if not (landing.reverts or landing.no_changes):
            tasks.forget_wording(landing.task)
            landing.task.stacked_on = landing.task.base_note = None
    if landing.flaky and state not in UNDER_WAY:
        set_held(uow, landing.task)
    changed = announce(uow, landing)
    if state in _NEWS:
        level, news = _NEWS[state]
        title = f"{'No changes' if landing.no_changes else news}: {landing.title}"
        if state is LandingState.LANDED and landing.reverts:
            title = f"Reverted: {landing.task.title}"
        notify(uow, f"landing:{landing.id}:{state}", level, title, reason or "", about=changed)
    if state is LandingState.LANDED and landing.reverts:
        reverted = get_landing(uow, landing.reverts)
        reverted.state, reverted.delete_branch = LandingState.REVERTED, False
        cause = reason if landing.no_changes else f"Reverted by {landing.requested_by}."
        reverted.reason = f"{cause} Landing it again brings it back."
        announce(uow, reverted)
    elif state is LandingState.LANDED and not has_moved_on(uow, landing):
        tasks.close(uow, landing.task)
    return landing


def wait_for_lower(uow: UnitOfWork, landing_id: str) -> None:
    """To land a stacked task now would bring the lower one's work, or go without it."""
    landing = get_landing(uow, landing_id)
    if not (task := landing.task).stacked_on or task.finish_request:
        return
    lower = tasks.bases.lower_of(uow, task.stacked_on)
    state, words = LandingState.WAITING, f"It is stacked on task {lower.id},"
    if why := tasks.bases.why_no_work(lower):
        reason = (
            f"{words} {why}. Bring that back and land it, or move this off it: dalang task update "
            f"{task.id} --base-branch {landing.target or 'B'}"
        )
    elif lower.outcome in tasks.SETTLED or lower.landing_state in ("queued", "verifying"):
        state, reason = LandingState.QUEUED, f"{words} and follows that one's landing."
    else:
        reason = f"{words} and goes ahead by itself once that has landed."
        reason += (
            f" To land that one: dalang task land {lower.id}" if lower.outcome == "ready" else ""
        )
    set_state(uow, landing.id, state, reason)


def passing(error: str) -> str:
    """The reason to give for a wait on an error that may pass."""
    return f"{error}\nIt goes ahead by itself once that has passed."


def end_early(uow: UnitOfWork, landing: Landing, reason: str) -> None:
    landing.red_trial = None  # nothing was found wrong with it
    set_state(uow, landing.id, LandingState.FAILED, reason)
    look_at(uow, landing)  # the rest of its batch goes on without it


def replace(uow: UnitOfWork, landing: Landing) -> None:
    """The caller queues the task's newer work."""
    landing.red_trial = None
    set_state(uow, landing.id, LandingState.REPLACED, "Replaced by a landing of newer work.")


def set_repairing(uow: UnitOfWork, landing: Landing, repairing: bool) -> None:
    """While this is set, the task lands again, in the same way, when its agent next finishes."""
    if landing.repairing != repairing:
        landing.repairing = repairing
        announce(uow, landing)


def has_moved_on(uow: UnitOfWork, landing: Landing) -> bool:
    """Whether the task has newer work than this landing's, which closing it would cut off."""
    task = landing.task
    unsettled = task.is_busy or task.finish_request is not None or task.stage is not Stage.DONE
    is_told = task.run and tasks.has_live_run(task) and is_outstanding(uow, task.run)
    return unsettled or bool(is_told) or task.end_commit != landing.source


def _tell_those_gone_on(uow: UnitOfWork, landing: Landing) -> None:
    """The tasks whose work it carried, but which no longer show it as their latest."""
    carried = [landing.task]
    if landing.state is LandingState.REVERTED:  # an attempt's or a specialist's is another's too
        theirs = Task.earlier_landing["id"].as_string() == landing.id
        query = sa.select(Task).where(theirs | (Task.id == landing.task.attempt_of))
        carried += uow.session.scalars(query.where(Task.project_id == landing.project_id))
    for task in carried:
        is_shown = task.landing and task.landing["id"] == landing.id
        if not is_shown and (
            landing.state is LandingState.REVERTED or not has_arrived(task.landing)
        ):
            task.earlier_landing, task.updated_at = landing.summary, uow.now


def announce(uow: UnitOfWork, landing: Landing, *, is_new: bool = False) -> LandingChanged:
    shown = landing.task.landing
    if not landing.reverts and (is_new or (shown and shown["id"] == landing.id)):
        tasks.show_landing(uow, landing.task, LandingSummary.model_validate(landing))
    if not landing.reverts and landing.state in ARRIVED and not landing.no_changes:
        _tell_those_gone_on(uow, landing)
    changed = LandingChanged(
        landing_id=landing.id,
        state=landing.state,
        commit=landing.commit,
        reason=landing.reason,
        reverts=landing.reverts,
        no_changes=landing.no_changes,
        **landing.task.subjects(),
    )
    uow.record(changed)
    return changed
