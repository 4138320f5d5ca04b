"""Asking for landings, and recording what becomes of them."""

from collections.abc import Sequence

import sqlalchemy as sa

from dalang.core.actors import SYSTEM, Actor, Capability
from dalang.core.errors import Conflict
from dalang.core.tables import find
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.features.landing.events import LandingChanged, LandingRequested
from dalang.features.landing.models import UNDER_WAY, Landing, LandingState
from dalang.features.landing.schemas import LandingLog, LandingOut
from dalang.features.notifications.models import Level
from dalang.features.notifications.service import notify
from dalang.features.projects.events import ProjectChanged, ProjectRemoved
from dalang.features.projects.service import get_project
from dalang.features.tasks import service as tasks
from dalang.features.tasks.events import FinishFailed, StageChanged, TaskDeleted, TaskFinished
from dalang.features.tasks.finishing import request_finish
from dalang.features.tasks.models import Stage, Task
from dalang.features.tasks.schemas import LandingSummary, TaskDetail
from dalang.features.tasks.views import detail, get_task
from dalang.system.git import printable
from dalang.system.shell import read_tail

_MOST_FILES = 200
_NEWS = {
    LandingState.LANDED: (Level.INFO, "Landed"),
    LandingState.WAITING: (Level.WARNING, "Waiting to land"),
    LandingState.FAILED: (Level.ERROR, "Did not land"),
    LandingState.CONFLICT: (Level.ERROR, "Did not land"),
}


class NotLandable(Conflict):
    code = "task_not_landable"


def request_landing(uow: UnitOfWork, actor: Actor, task_id: str) -> TaskDetail:
    """Asking twice gives the first landing, and makes a waiting one look again.

    A fix made by hand in the worktree goes along, in a landing that replaces the first.
    """
    actor.require(Capability.GIT_OPERATE)
    task = get_task(uow, task_id)
    if _under_way(uow, task.id):
        task.land_when_done = True
        request_finish(uow, task, actor)
    elif task.stage is not Stage.DONE and not task.finish_request:
        raise NotLandable(
            f"Task {task.id} is not done (its stage is {task.stage}). Wait for its agent, or "
            f"say that it is done with `dalang task done {task.id}`."
        )
    elif task.worktree is None:
        raise NotLandable(f"Task {task.id} never started, so it has no work to land.")
    elif not task.is_landed or (task.worktree.on_disk and not task.worktree.removing):
        _enqueue(uow, actor, task, task.worktree.base_branch)
        request_finish(uow, task, actor)
    return detail(uow, task)


def withdraw_landing(uow: UnitOfWork, actor: Actor, task_id: str) -> TaskDetail:
    actor.require(Capability.GIT_OPERATE)
    task = get_task(uow, task_id)
    if not _end_early(uow, task.id, f"Withdrawn by {actor.name}."):
        raise Conflict(f"Task {task.id} is not in the merge queue.")
    return detail(uow, task)


def land_if_verified(uow: UnitOfWork, task: Task) -> None:
    if task.worktree and not _under_way(uow, task.id):
        _enqueue(uow, SYSTEM, task, task.worktree.base_branch).automatic = True


def _enqueue(uow: UnitOfWork, actor: Actor, task: Task, target: str) -> Landing:
    landing = Landing(
        project_id=task.project_id,
        task=task,
        target=target,
        state=LandingState.QUEUED,
        requested_by=str(actor),
        requested_at=uow.now,
    )
    task.land_when_done = False
    _announce(uow, uow.add(landing))
    _look_at(uow, landing, actor)
    return landing


def _look_at(uow: UnitOfWork, landing: Landing, by: Actor = SYSTEM) -> None:
    subjects = landing.task.subjects()
    uow.record(LandingRequested(landing_id=landing.id, queue=landing.queue, **subjects), by)


def _under_way(uow: UnitOfWork, task_id: str) -> Landing | None:
    query = sa.select(Landing).where(Landing.task_id == task_id, Landing.state.in_(UNDER_WAY))
    return uow.session.scalar(query)


def get_landing(uow: UnitOfWork, landing_id: str) -> Landing:
    return uow.session.get_one(Landing, landing_id)


def set_state(
    uow: UnitOfWork,
    landing_id: str,
    state: LandingState,
    reason: str | None = None,
    files: Sequence[str] = (),
) -> Landing:
    """A landing that has ended stays so, unless the target moved as it was being withdrawn."""
    landing = get_landing(uow, landing_id)
    may_change = landing.state in UNDER_WAY or state is LandingState.LANDED
    if not may_change or (landing.state, landing.reason) == (state, reason):
        return landing
    landing.state, landing.reason = state, reason
    landing.files = [printable(file) for file in files[:_MOST_FILES]]
    landing.ended_at = None if state in UNDER_WAY else uow.now
    changed = _announce(uow, landing)
    if state in _NEWS:
        level, news = _NEWS[state]
        title = f"{news}: {landing.title}"
        notify(uow, f"landing:{landing.id}:{state}", level, title, reason or "", about=changed)
    if state is LandingState.LANDED and not _has_moved_on(landing):
        tasks.close(uow, landing.task)
    return landing


def _has_moved_on(landing: Landing) -> bool:
    """Whether the task has newer work than this landing's, which closing it would cut off."""
    task = landing.task
    following_up = task.run is not None and task.run.busy and not task.done_by
    unsettled = following_up or task.finish_request is not None or task.stage is not Stage.DONE
    return unsettled or task.end_commit != landing.source


def _announce(uow: UnitOfWork, landing: Landing) -> LandingChanged:
    tasks.show_landing(uow, landing.task, LandingSummary.model_validate(landing))
    changed = LandingChanged(
        landing_id=landing.id,
        state=landing.state,
        commit=landing.commit,
        reason=landing.reason,
        **landing.task.subjects(),
    )
    uow.record(changed)
    return changed


def _end_early(uow: UnitOfWork, task_id: str, reason: str) -> bool:
    if landing := _under_way(uow, task_id):
        landing.task.land_when_done = False
        set_state(uow, landing.id, LandingState.FAILED, reason)
    return landing is not None


def on_finished(uow: UnitOfWork, finished: TaskFinished) -> None:
    task = get_task(uow, finished.task_id, even_deleted=True)
    asked, task.land_when_done = task.land_when_done, False
    landing = _latest(uow, task)
    is_current = landing is not None and landing.source in (None, task.end_commit)
    if landing and landing.state in UNDER_WAY:
        if is_current or not asked:
            _look_at(uow, landing)
            return
        landing.state, landing.ended_at = LandingState.FAILED, uow.now  # no news: it goes on below
        landing.reason = "Replaced by a landing of newer work."
        _announce(uow, landing)
    elif landing and landing.state is LandingState.LANDED:
        if is_current:
            if not _has_moved_on(landing):
                tasks.close(uow, task)
            return
        task.landing = None  # it is done, and not landed, once more
        if not asked:
            title = f"More work to land: {task.title}"
            notify(uow, f"more:{task.end_commit}", Level.WARNING, title, about=finished)
    if asked and task.worktree:
        _enqueue(uow, SYSTEM, task, task.worktree.base_branch)


def _latest(uow: UnitOfWork, task: Task) -> Landing | None:
    return get_landing(uow, task.landing["id"]) if task.landing else None


def landed_source(uow: UnitOfWork, task_id: str | None) -> str | None:
    """The commit of a landed task that the target got."""
    task = uow.session.get(Task, task_id) if task_id else None
    landing = _latest(uow, task) if task and task.is_landed else None
    return landing.source if landing else None


def on_finish_failed(uow: UnitOfWork, failed: FinishFailed) -> None:
    _end_early(uow, failed.task_id, failed.reason)


def on_stage_changed(uow: UnitOfWork, changed: StageChanged) -> None:
    if changed.stage is not Stage.DONE:
        what = "cancelled" if changed.stage is Stage.CANCELLED else "reopened"
        _end_early(uow, changed.task_id, f"The task was {what}.")


def on_deleted(uow: UnitOfWork, deleted: TaskDeleted) -> None:
    _end_early(uow, deleted.task_id, "The task was deleted.")


def on_project_changed(uow: UnitOfWork, changed: ProjectChanged) -> None:
    for landing in _in_project(uow, changed.project_id):
        _look_at(uow, landing)


def refuse_removal_in_use(uow: UnitOfWork, removed: ProjectRemoved) -> None:
    if ids := [landing.task_id for landing in _in_project(uow, removed.project_id)]:
        raise Conflict(f"These tasks are still in the project's merge queue: {', '.join(ids)}.")


def _in_project(uow: UnitOfWork, project_id: str | None) -> Sequence[Landing]:
    query = sa.select(Landing).where(Landing.project_id == project_id, Landing.state.in_(UNDER_WAY))
    return uow.session.scalars(query).all()


def list_landings(
    uow: UnitOfWork,
    actor: Actor,
    paging: Paging,
    project: str | None,
    task_id: str | None,
    states: list[LandingState] | None,
) -> Page[LandingOut]:
    actor.require(Capability.TASKS_READ)
    query = sa.select(Landing).order_by(Landing.requested_at.desc())
    if project:
        query = query.where(Landing.project_id == get_project(uow, project).id)
    if task_id:
        query = query.where(Landing.task_id == get_task(uow, task_id).id)
    if states:
        query = query.where(Landing.state.in_(states))
    return uow.page(query, paging).map(LandingOut.model_validate)


def read_log(uow: UnitOfWork, actor: Actor, landing_id: str) -> LandingLog:
    actor.require(Capability.TASKS_READ)
    landing = find(uow.session, Landing, landing_id)
    return LandingLog(landing_id=landing.id, text=read_tail(landing.log(uow.home)))
