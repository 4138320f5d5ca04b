"""Keeping cron jobs. Each is a launch put off until later, so only an admin's login may."""

import sqlalchemy as sa

from dalang.automation.cron import firings
from dalang.automation.cron.events import CronChanged
from dalang.automation.cron.models import CronJob, Firing, FiringState
from dalang.automation.cron.schemas import TASK_FIELDS, CronChange, CronOut, FiringOut, NewCron
from dalang.base.accounts.api import record_maker, why_stopped
from dalang.base.projects.api import Project, get_project
from dalang.core.actors import Actor
from dalang.core.errors import Conflict
from dalang.core.schedules import local_zone, next_time
from dalang.core.tables import find
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.runs.runs.api import choose_adapter

MOST_JOBS = 200


def add_job(uow: UnitOfWork, actor: Actor, new: NewCron) -> CronOut:
    project = get_project(uow, new.project)
    if uow.count(CronJob, CronJob.project_id == project.id) >= MOST_JOBS:
        raise Conflict(f"A project can have {MOST_JOBS} cron jobs. Delete one first.")
    job = CronJob(
        project=project,
        timezone=new.timezone or local_zone(),
        task={},
        land=False,
        created_by=str(actor),
        created_at=uow.now,
    )
    record_maker(job, actor)
    _apply(uow, job, new, enabled=new.enabled is not False)
    return _announce(uow, actor, uow.add(job))


def change_job(uow: UnitOfWork, actor: Actor, job_id: str, change: CronChange) -> CronOut:
    job = find(uow.session, CronJob, job_id)
    enabled = job.next_at is not None if change.enabled is None else change.enabled
    # Whoever chooses what it does, or that it runs, answers for it.
    if change.enabled or change.model_fields_set - {"enabled"}:
        record_maker(job, actor)
    _apply(uow, job, change, enabled=enabled)
    if change.enabled is False:
        for waiting in firings.waiting(uow, Firing.job_id == job.id):
            firings.set_state(uow, waiting.id, FiringState.SKIPPED, "The job was switched off.")
    return _announce(uow, actor, job)


def _apply(uow: UnitOfWork, job: CronJob, change: CronChange, *, enabled: bool) -> None:
    if change.agent:
        choose_adapter(uow.settings, change.agent)
    job.title, job.schedule = change.title or job.title, change.schedule or job.schedule
    job.timezone = change.timezone or job.timezone
    job.land = job.land if change.land is None else change.land
    fields = job.task | change.model_dump(mode="json", include=TASK_FIELDS, exclude_unset=True)
    job.task = {name: value for name, value in fields.items() if value is not None}
    job.next_at = next_time(job.schedule, job.timezone, uow.now) if enabled else None


def delete_job(uow: UnitOfWork, actor: Actor, job_id: str) -> CronOut:
    """Its tasks stay."""
    job = find(uow.session, CronJob, job_id)
    deleted = _announce(uow, actor, job)
    uow.session.delete(job)
    return deleted


def fire_now(uow: UnitOfWork, actor: Actor, job_id: str) -> FiringOut:
    job = find(uow.session, CronJob, job_id)
    fired = firings.fire(uow, job, uow.now)
    _announce(uow, actor, job)
    return FiringOut.model_validate(fired)


def list_jobs(uow: UnitOfWork, project: str | None, paging: Paging) -> Page[CronOut]:
    query = sa.select(CronJob).join(Project).where(Project.removed_at.is_(None))
    if project:
        query = query.where(CronJob.project_id == get_project(uow, project).id)
    return uow.page(query.order_by(CronJob.created_at), paging).map(lambda job: _view(uow, job))


def list_firings(uow: UnitOfWork, job_id: str, paging: Paging) -> Page[FiringOut]:
    job = find(uow.session, CronJob, job_id)
    return uow.page(firings.newest_first(job), paging).map(FiringOut.model_validate)


def _announce(uow: UnitOfWork, actor: Actor, job: CronJob) -> CronOut:
    uow.record(CronChanged(job_id=job.id, project_id=job.project_id), actor)
    return _view(uow, job)


def _view(uow: UnitOfWork, job: CronJob) -> CronOut:
    stored = ("id", "project_id", "title", "schedule", "timezone", "land", "made_by")
    last = uow.session.scalar(firings.newest_first(job).limit(1))
    fields = {name: getattr(job, name) for name in stored} | job.task
    stopped = why_stopped(uow, job)
    fields |= {"stopped": stopped, "next_at": None if stopped else job.next_at}
    return CronOut.model_validate(fields | {"enabled": job.next_at is not None, "last": last})
