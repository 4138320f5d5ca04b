"""Applications and their quota. Writes take turns, so a check and its change cannot be split."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from urllib.parse import urlsplit

import sqlalchemy as sa

from dalang.assistant.callers import MachineCaller, require_member
from dalang.assistant.daily import moment, today
from dalang.assistant.jobseeker import portals
from dalang.assistant.jobseeker.events import ApplicationsChanged
from dalang.assistant.jobseeker.job_links import identity
from dalang.assistant.jobseeker.models import Application
from dalang.assistant.jobseeker.models import ApplicationStatus as Status
from dalang.assistant.jobseeker.schemas import (
    ApplicationAccepted,
    ApplicationOut,
    ApplicationUpdated,
    JobPosting,
    NewApplication,
    QuotaOut,
    StatusChange,
)
from dalang.assistant.jobseeker.statuses import status_among
from dalang.assistant.models import Assistant
from dalang.assistant.realtime import announce, event
from dalang.assistant.service import quotas
from dalang.assistant.turns import running_id
from dalang.core.errors import Conflict, Forbidden, InvalidInput, NotFound
from dalang.core.unit_of_work import Page, Paging, UnitOfWork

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


def _by_identity(uow: UnitOfWork, user_id: str, urls: list[str]) -> dict[tuple[object, ...], str]:
    """The ids of the user's applications, among which is any for one of these jobs."""
    query = sa.select(Application.job_url, Application.id).filter_by(user_id=user_id)
    if len(urls) == 1:  # the usual call need not parse a long history
        query = query.where(sa.func.instr(Application.job_url, urlsplit(urls[0]).path.rstrip("/")))
    return {identity(url): found for url, found in uow.session.execute(query)}


def add_new(uow: UnitOfWork, user_id: str, jobs: Sequence[JobPosting]) -> list[Application]:
    """Queues those that the user does not have yet, in any status."""
    require_member(uow, user_id)
    theirs = Application.user_id == user_id
    known = set(_by_identity(uow, user_id, [job.job_url for job in jobs]))
    portal_of, added = portals.recogniser(uow), []
    for job in jobs:
        if (which := identity(job.job_url)) not in known:
            known.add(which)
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


def remove(uow: UnitOfWork, user_id: str, application_id: str) -> ApplicationOut:
    """During a turn it is only skipped: the agent may have picked it, and will report."""
    application = uow.session.get(Application, application_id)
    if application is None or application.user_id != user_id:
        raise NotFound("There is no such application.")
    if application.status is not Status.QUEUED:
        raise Conflict("Only a queued job can be removed.", code="not_queued")
    if running_id(uow, user_id):
        application.status = Status.SKIPPED
    else:
        uow.session.delete(application)
    uow.record(ApplicationsChanged(user_id=user_id))
    return ApplicationOut.model_validate(application)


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
    application = uow.session.scalar(query.filter_by(**which))
    if application is None and (url := (change.job_url or "").strip()):
        with suppress(ValueError):  # it is no address at all
            alike = _by_identity(uow, caller.user(uow, change.user_id), [url]).get(identity(url))
            application = uow.session.scalar(query.filter_by(id=alike))
    if application is None:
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
