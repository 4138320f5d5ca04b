"""What a change to a task, a project or the settings means for its landings."""

from collections.abc import Iterator, Sequence

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.base.projects.api import ProjectChanged, ProjectRemoved, ProjectRenamed
from dalang.core.actors import SYSTEM
from dalang.core.errors import Conflict
from dalang.core.settings import SettingChanged
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.landing.models import ARRIVED, UNDER_WAY, Landing, LandingState
from dalang.work.landing.policy import policy_of
from dalang.work.landing.service import call_off, enqueue, land_if_verified
from dalang.work.landing.states import (
    IS_UNDER_WAY,
    has_moved_on,
    latest,
    look_at,
    passing,
    replace,
    reverts_under_way,
    set_state,
    under_way,
)
from dalang.work.tasks import api as tasks
from dalang.work.tasks.api import (
    AutoMerge,
    FinishDelayed,
    FinishFailed,
    FinishRestored,
    LandingSummary,
    Obstacle,
    Offers,
    Stage,
    StageChanged,
    Task,
    TaskAction,
    TaskDeleted,
    TaskFinished,
    get_task,
)

_REOPENING = (
    TaskAction.REOPEN,
    TaskAction.SEND_COMMENTS,
    TaskAction.REWIND,
    TaskAction.BACK_TO_EXECUTING,
    TaskAction.BACK_TO_PLANNING,
    TaskAction.BACK_TO_BACKLOG,
)


def on_finished(uow: UnitOfWork, finished: TaskFinished) -> None:
    task = get_task(uow, finished.task_id, even_deleted=True)
    asked, task.land_when_done = task.land_when_done, False
    _recall_revert(uow, task)
    landing = latest(uow, task)
    is_current = landing is not None and landing.source in (None, task.end_commit)
    if landing and landing.state in UNDER_WAY:
        if is_current or not asked:
            look_at(uow, landing)
            return
        replace(uow, landing)
    elif landing and landing.state is LandingState.LANDED:
        if is_current:
            if not has_moved_on(uow, landing):
                tasks.close(uow, task)
            return
        task.landing = None  # it is done, and not landed, once more
        if not asked:
            title = f"More work to land: {task.title}"
            notify(uow, f"more:{task.end_commit}", Level.WARNING, title, about=finished)
    if asked and task.worktree:
        enqueue(uow, SYSTEM, task, {})
    elif finished.first_by_agent and _merges_itself(uow, task):
        land_if_verified(uow, task)  # only now, so that a new policy never lands old work


def _recall_revert(uow: UnitOfWork, task: Task) -> None:
    """Finishing again with the very work that was reverted does not make that work new."""
    if task.landing is None and task.earlier_landing:
        earlier = uow.session.get(Landing, task.earlier_landing["id"])
        if earlier and earlier.state is LandingState.REVERTED and earlier.source == task.end_commit:
            tasks.show_landing(uow, task, LandingSummary.model_validate(earlier))


def _merges_itself(uow: UnitOfWork, task: Task) -> bool:
    return policy_of(uow, task.project_id, task.id).auto is not AutoMerge.OFF


def on_finish_delayed(uow: UnitOfWork, delayed: FinishDelayed) -> None:
    if landing := under_way(uow, delayed.task_id):
        set_state(uow, landing.id, LandingState.WAITING, passing(delayed.reason))


def on_finish_failed(uow: UnitOfWork, failed: FinishFailed) -> None:
    call_off(uow, uow.session.get_one(Task, failed.task_id), failed.reason)


def on_finish_restored(uow: UnitOfWork, restored: FinishRestored) -> None:
    """A landing that the rewind called off stays so: nothing lands unasked."""
    own = sa.select(Landing).filter_by(task_id=restored.task_id, reverts=None)
    last = uow.session.scalar(own.order_by(Landing.requested_at.desc()).limit(1))
    if last and last.id == restored.landing_id and (last.state in ARRIVED or last.repairable):
        earlier = last.task.earlier_landing
        tasks.show_landing(uow, last.task, LandingSummary.model_validate(last))
        if earlier and earlier["id"] != last.id:
            last.task.earlier_landing = earlier  # nothing new has landed
        if last.state is LandingState.LANDED and not has_moved_on(uow, last):
            tasks.close(uow, last.task)


def obstacles(uow: UnitOfWork, offers: Offers) -> Iterator[Obstacle]:
    """What `on_stage_changed` refuses."""
    if done := {task.id for task in offers if task.stage is Stage.DONE}:
        for task_id in done & {task_id for task_id, _ in reverts_under_way(uow)}:
            yield Obstacle(task_id, _REOPENING, refusal=_being_reverted(task_id))


def _being_reverted(task_id: str) -> Conflict:
    return Conflict(f"Task {task_id} is being reverted. Wait for that to end.")


def on_stage_changed(uow: UnitOfWork, changed: StageChanged) -> None:
    if changed.stage is not Stage.DONE:
        reverting = _under_way(
            uow, Landing.reverts.is_not(None) & (Landing.task_id == changed.task_id)
        )
        if reverting and changed.stage is not Stage.CANCELLED:
            raise _being_reverted(changed.task_id)
        what = "cancelled" if changed.stage is Stage.CANCELLED else "reopened"
        call_off(uow, uow.session.get_one(Task, changed.task_id), f"The task was {what}.")


def on_deleted(uow: UnitOfWork, deleted: TaskDeleted) -> None:
    call_off(uow, uow.session.get_one(Task, deleted.task_id), "The task was deleted.")


def on_project_changed(uow: UnitOfWork, changed: ProjectChanged) -> None:
    _look_at_queues(uow, Landing.project_id == changed.project_id)


def on_setting_changed(uow: UnitOfWork, _changed: SettingChanged) -> None:
    _look_at_queues(uow, Landing.automatic.is_(True))


def _look_at_queues(uow: UnitOfWork, where: sa.ColumnElement[bool]) -> None:
    for landing in {landing.queue: landing for landing in _under_way(uow, where)}.values():
        look_at(uow, landing)


def refuse_while_in_use(uow: UnitOfWork, change: ProjectRemoved | ProjectRenamed) -> None:
    if landings := _under_way(uow, Landing.project_id == change.project_id):
        ids = ", ".join(landing.task_id for landing in landings)
        raise Conflict(f"These tasks are still in the project's merge queue: {ids}.")


def _under_way(uow: UnitOfWork, where: sa.ColumnElement[bool]) -> Sequence[Landing]:
    return uow.session.scalars(sa.select(Landing).where(IS_UNDER_WAY, where)).all()
