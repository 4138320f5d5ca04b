"""Applications and their quota. Writes take turns, so a check and its change cannot be split."""

from collections.abc import Sequence
from datetime import timedelta

import sqlalchemy as sa

from dalang.core.errors import Conflict, Forbidden, InvalidInput, NotFound
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.features.assistant.callers import MachineCaller, require_member
from dalang.features.assistant.daily import moment, today
from dalang.features.assistant.models import Assistant
from dalang.features.assistant.realtime import announce, event
from dalang.features.assistant.service import quotas
from dalang.features.assistant.turns import running_id
from dalang.features.jobseeker import portals
from dalang.features.jobseeker.events import ApplicationsChanged
from dalang.features.jobseeker.models import Application
from dalang.features.jobseeker.models import ApplicationStatus as Status
from dalang.features.jobseeker.schemas import (
    ApplicationAccepted,
    ApplicationOut,
    ApplicationUpdated,
    JobPosting,
    NewApplication,
    QuotaOut,
    StatusChange,
)
from dalang.features.jobseeker.statuses import status_among

WINDOW_DAYS = 30
MOST_APPLICATIONS = 50_000
_INSERTED: sa.ColumnClause[int] = sa.literal_column("rowid")


def quota(uow: UnitOfWork, user_id: str) -> QuotaOut:
    def used_in(days: int) -> int:
        since = moment(uow, today(uow) - timedelta(days=days - 1))
        return uow.count(
            Application, Application.user_id == user_id, Application.applied_at >= since
        )

    a_day, in_all = quotas(uow.session.get(Assistant, user_id))
    used_today, total_used = used_in(1), used_in(WINDOW_DAYS)
    return QuotaOut(
        used_today=used_today,
        limit_per_day=a_day,
        remaining_today=max(0, min(a_day - used_today, in_all - total_used)),
        window_days=WINDOW_DAYS,
        total_used=total_used,
        total_limit=in_all,
    )


def add_new(uow: UnitOfWork, user_id: str, jobs: Sequence[JobPosting]) -> list[Application]:
    """Queues those whose address the user does not have yet, in any status."""
    require_member(uow, user_id)
    theirs = Application.user_id == user_id
    wanted = Application.job_url.in_([job.job_url for job in jobs])
    known = set(uow.session.scalars(sa.select(Application.job_url).where(theirs, wanted)))
    portal_of, added = portals.recogniser(uow), []
    for job in jobs:
        if job.job_url not in known:
            known.add(job.job_url)
            fields = job.model_dump(include=set(JobPosting.model_fields)) | {
                "portal": portal_of(job)
            }
            added.append(
                Application(**fields, user_id=user_id, status=Status.QUEUED, created_at=uow.now)
            )
    if uow.count(Application, theirs) + len(added) > MOST_APPLICATIONS:
        raise Conflict(f"The limit is {MOST_APPLICATIONS:,} applications for each user.")
    uow.session.add_all(added)
    uow.session.flush()
    if added:
        uow.record(ApplicationsChanged(user_id=user_id))
    return added


def queue(uow: UnitOfWork, user_id: str, job: JobPosting) -> Application:
    if added := add_new(uow, user_id, [job]):
        return added[0]
    raise Conflict("This job is on the list already.", code="duplicate")


def record(uow: UnitOfWork, caller: MachineCaller, new: NewApplication) -> ApplicationAccepted:
    user_id = caller.user(uow, new.user_id)
    status = status_among(new.status, Status.QUEUED, Status.SUBMITTED)
    application = queue(uow, user_id, new)
    if status is Status.SUBMITTED:
        _submit(uow, application)
    return ApplicationAccepted(id=application.id, status=status, quota=quota(uow, user_id))


def change_status(
    uow: UnitOfWork, caller: MachineCaller, change: StatusChange
) -> ApplicationUpdated:
    status = status_among(change.status, *(each for each in Status if each is not Status.QUEUED))
    if bool(change.id) == bool(change.job_url):
        raise InvalidInput("Give either id, or user_id and job_url.")
    query = sa.select(Application)
    if change.job_url or change.user_id or caller.only_user:
        query = query.filter_by(user_id=caller.user(uow, change.user_id))
    which = {"job_url": change.job_url.strip()} if change.job_url else {"id": change.id}
    if not (application := uow.session.scalar(query.filter_by(**which))):
        raise NotFound("There is no such application.")
    if status is not application.status:
        if application.status is Status.SUBMITTED:  # or its quota could be used again
            raise Conflict("It was submitted, which cannot be undone.", code="already_submitted")
        if status is Status.SUBMITTED:
            _submit(uow, application)
        application.status = status
        uow.record(ApplicationsChanged(user_id=application.user_id))
    return ApplicationUpdated(id=application.id)


def _submit(uow: UnitOfWork, application: Application) -> None:
    user_id = application.user_id
    if not (before := quota(uow, user_id)).remaining_today:
        raise Forbidden(
            f"The quota is used up: {before.used_today} of {before.limit_per_day} today, and "
            f"{before.total_used} of {before.total_limit} in {WINDOW_DAYS} days.",
            code="quota_exceeded",
        )
    application.status, application.applied_at = Status.SUBMITTED, uow.now
    after = quota(uow, user_id).model_dump()
    announce(uow, user_id, event("quota.updated", running_id(uow, user_id), **after))


def _of(user_id: str, status: str) -> sa.Select[Application]:
    query = sa.select(Application).filter_by(user_id=user_id)
    return query.filter_by(status=status_among(status.lower(), *Status)) if status else query


def pick(
    uow: UnitOfWork, user_id: str, status: str, on: list[str], at_random: bool, limit: int | None
) -> list[ApplicationOut]:
    """The queue is cut to the quota. History is not, or duplicates would slip through."""
    query, order = _of(user_id, status), _INSERTED.desc()
    if status.lower() == Status.QUEUED:
        left = quota(uow, user_id).remaining_today
        limit, order = left if limit is None else min(limit, left), _INSERTED.asc()
    if on:
        query = query.where(Application.portal.in_(on))
    query = query.order_by(sa.func.random() if at_random else order).limit(limit)
    return [ApplicationOut.model_validate(row) for row in uow.session.scalars(query)]


def list_of(uow: UnitOfWork, user_id: str, status: str, paging: Paging) -> Page[ApplicationOut]:
    latest = sa.func.coalesce(Application.applied_at, Application.created_at).desc()
    query = _of(user_id, status).order_by(latest, _INSERTED.desc())
    return uow.page(query, paging).map(ApplicationOut.model_validate)
