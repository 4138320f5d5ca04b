"""Turn each due time into a recorded firing, and each firing into a started task."""

from datetime import datetime

import sqlalchemy as sa

from dalang.automation.cron.events import CronChanged, FiringChanged
from dalang.automation.cron.models import CronJob, Firing, FiringState
from dalang.base.accounts.api import AccessChanged, why_stopped
from dalang.base.notifications.api import Level, notify
from dalang.base.projects.api import Project
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import DalangError, Unavailable
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.schedules import next_time
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import IS_ACTIVE, Run, default_agent
from dalang.work.landing.api import land_if_verified
from dalang.work.scheduler.api import ROOM_MAY_OPEN, AutomaticRun, Place, no_room
from dalang.work.tasks.api import (
    Checked,
    NewTask,
    Task,
    TaskFinished,
    begin,
    check_new,
    create_task,
)

CRON = Actor("system", "cron", "cron", is_admin=True)
KEPT_FIRINGS = 500
_IS_SCHEDULED = sa.and_(CronJob.next_at.is_not(None), Project.removed_at.is_(None))


async def run_due_jobs(app: App, _key: str) -> float | None:
    if (soonest := await app.db.read(_soonest)) and soonest <= app.clock():
        await app.db.write(_fire_due)
    for firing in await app.db.read(waiting):
        try:
            if await app.db.write(_has_room, firing.id):
                checked = await check_new(app, _task_of(firing.job))
                await app.db.write(_start, firing.id, checked)
        except Unavailable:
            raise
        except DalangError as error:
            await app.db.write(set_state, firing.id, FiringState.FAILED, error.message)
    soonest = await app.db.read(_soonest)
    return max((soonest - app.clock()).total_seconds(), 0) if soonest else None


def _soonest(uow: UnitOfWork) -> datetime | None:
    return uow.session.scalar(
        sa.select(CronJob.next_at).join(Project).where(_IS_SCHEDULED).order_by(CronJob.next_at)
    )


def _fire_due(uow: UnitOfWork) -> None:
    """However many times passed while the server was down, they fire once."""
    due = sa.select(CronJob).join(Project).where(_IS_SCHEDULED, CronJob.next_at <= uow.now)
    for job in uow.session.scalars(due).all():
        fire(uow, job, job.next_at or uow.now)
        job.next_at = next_time(job.schedule, job.timezone, uow.now)


def fire(uow: UnitOfWork, job: CronJob, due_at: datetime) -> Firing:
    """A job never overlaps itself."""
    at_work = sa.select(Firing.task_id).join(Run, Run.task_id == Firing.task_id)
    at_work = at_work.where(Firing.job_id == job.id, IS_ACTIVE, ~Run.complete)
    note = None
    if stopped := why_stopped(uow, job):
        note = stopped
    elif task_id := uow.session.scalar(at_work):
        note = f"Its task {task_id} was still at work."
    elif waiting(uow, Firing.job_id == job.id):
        note = "An earlier firing was still waiting to start."
    state = FiringState.SKIPPED if note else FiringState.WAITING
    firing = uow.add(Firing(job=job, due_at=due_at, state=state, note=note))
    _announce(uow, firing)
    old = newest_first(job).with_only_columns(Firing.id).offset(KEPT_FIRINGS)
    unused = Firing.state.in_([FiringState.SKIPPED, FiringState.FAILED])
    uow.session.execute(sa.delete(Firing).where(Firing.id.in_(old), unused))
    return firing


def newest_first(job: CronJob) -> sa.Select[Firing]:
    return sa.select(Firing).where(Firing.job_id == job.id).order_by(Firing.due_at.desc())


def waiting(uow: UnitOfWork, *where: sa.ColumnElement[bool]) -> list[Firing]:
    query = sa.select(Firing).where(Firing.state == FiringState.WAITING, *where)
    found = uow.session.scalars(query.order_by(Firing.due_at))
    return [firing for firing in found if not firing.job.project.removed_at]


def _place(uow: UnitOfWork, job: CronJob) -> Place:
    agent = job.task.get("agent") or job.project.agent or default_agent(uow.settings)
    return Place(job.project_id, agent)


def reserved_places(uow: UnitOfWork) -> list[Place]:
    return [_place(uow, firing.job) for firing in waiting(uow)]


def _has_room(uow: UnitOfWork, firing_id: str) -> bool:
    for firing in waiting(uow, Firing.id == firing_id):
        if stopped := why_stopped(uow, firing.job):
            set_state(uow, firing.id, FiringState.SKIPPED, stopped)
            return False
        reason = no_room(uow, firing.job.project, _place(uow, firing.job).agent)
        set_state(uow, firing.id, FiringState.WAITING, reason)
        return reason is None
    return False


def _task_of(job: CronJob) -> NewTask:
    return NewTask(project=job.project_id, title=job.title, **job.task)


def _start(uow: UnitOfWork, firing_id: str, checked: Checked) -> None:
    if _has_room(uow, firing_id):
        firing = uow.session.get_one(Firing, firing_id)
        firing.task = task = create_task(uow, CRON, _task_of(firing.job))
        begin(uow, CRON, task, checked)
        uow.session.add(AutomaticRun(run_id=task.run_id))
        set_state(uow, firing.id, FiringState.STARTED, None)


def set_state(uow: UnitOfWork, firing_id: str, state: FiringState, note: str | None) -> None:
    firing = uow.session.get(Firing, firing_id)
    if firing is None or (firing.state, firing.note) == (state, note):
        return
    firing.state, firing.note = state, note
    changed = _announce(uow, firing)
    if state is FiringState.FAILED:
        title = f"A cron job could not start: {firing.job.title}"
        key = f"cron:{firing.job_id}:{uow.now:%F}"  # a job of every minute must not flood
        notify(uow, key, Level.ERROR, title, note or "", about=changed)


def _announce(uow: UnitOfWork, firing: Firing) -> FiringChanged:
    changed = FiringChanged(
        job_id=firing.job_id,
        state=firing.state,
        note=firing.note,
        project_id=firing.job.project_id,
        task_id=firing.task_id,
    )
    uow.record(changed, CRON)
    return changed


def on_finished(uow: UnitOfWork, finished: TaskFinished) -> None:
    job = uow.session.scalar(
        sa.select(CronJob).join(Firing).where(Firing.task_id == finished.task_id)
    )
    if finished.first_by_agent and job and job.land and not why_stopped(uow, job):
        land_if_verified(uow, uow.session.get_one(Task, finished.task_id))


RECONCILER = Reconciler(
    "cron",
    lambda uow: ["all"] if _soonest(uow) or waiting(uow) else [],
    run_due_jobs,
    [
        wake_on(CronChanged, lambda event: "all"),
        wake_on(AccessChanged, lambda event: "all"),
        *ROOM_MAY_OPEN,
    ],
)
