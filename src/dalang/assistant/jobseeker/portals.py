"""The registry of job portals, and whether each user is signed in to them."""

from collections.abc import Callable
from urllib.parse import urlsplit

import sqlalchemy as sa

from dalang.assistant.callers import MachineCaller
from dalang.assistant.jobseeker.events import PortalChanged
from dalang.assistant.jobseeker.models import JobPortal, LoginStatus, PortalLogin
from dalang.assistant.jobseeker.schemas import (
    JobPosting,
    LoginReport,
    NewPortal,
    PortalChange,
    PortalLoginOut,
    PortalOut,
)
from dalang.assistant.jobseeker.statuses import status_among
from dalang.core.actors import Actor
from dalang.core.errors import Conflict, InvalidInput, NotFound
from dalang.core.unit_of_work import UnitOfWork

MOST_LOGINS = 200


def _all(uow: UnitOfWork) -> list[PortalOut]:
    query = sa.select(JobPortal).order_by(JobPortal.sort_order, JobPortal.slug)
    return [PortalOut.model_validate(portal) for portal in uow.session.scalars(query)]


def enabled(uow: UnitOfWork) -> list[PortalOut]:
    return [portal for portal in _all(uow) if portal.enabled]


def recogniser(uow: UnitOfWork) -> Callable[[JobPosting], str]:
    """Gives a job's portal: the one it names, else the one whose domain it is on, else blank."""
    known = _all(uow)
    slugs = {name.lower(): portal.slug for portal in known for name in (portal.name, portal.slug)}

    def portal_of(job: JobPosting) -> str:
        if job.portal:
            return slugs.get(job.portal, job.portal)
        host = f".{urlsplit(job.job_url).hostname}"
        return next(
            (each.slug for each in known if host.endswith(f".{each.domain.lstrip('.')}")), ""
        )

    return portal_of


def list_all(uow: UnitOfWork) -> list[PortalOut]:
    return _all(uow)


def add(uow: UnitOfWork, actor: Actor, new: NewPortal) -> PortalOut:
    if uow.session.get(JobPortal, new.slug):
        raise Conflict(f"There is a portal {new.slug} already.", code="duplicate")
    portal = JobPortal(**new.model_dump())
    if "sort_order" not in new.model_fields_set:
        portal.sort_order = max((each.sort_order for each in _all(uow)), default=0) + 1
    return _saved(uow, actor, uow.add(portal))


def change(uow: UnitOfWork, actor: Actor, slug: str, wanted: PortalChange) -> PortalOut:
    portal = _named(uow, slug)
    for name in wanted.model_fields_set:
        setattr(portal, name, getattr(wanted, name))
    return _saved(uow, actor, portal)


def remove(uow: UnitOfWork, actor: Actor, slug: str) -> PortalOut:
    uow.session.delete(portal := _named(uow, slug))
    uow.record(PortalChanged(slug=portal.slug), actor)
    return PortalOut.model_validate(portal)


def _named(uow: UnitOfWork, slug: str) -> JobPortal:
    if portal := uow.session.get(JobPortal, slug.lower()):
        return portal
    raise NotFound(f"There is no portal {slug[:50]!r}.")


def _saved(uow: UnitOfWork, actor: Actor, portal: JobPortal) -> PortalOut:
    portal.name = portal.name or portal.slug
    portal.domain = portal.domain or (urlsplit(portal.url).hostname or "").removeprefix("www.")
    if not portal.domain:
        raise InvalidInput("A portal needs its url or its domain.")
    portal.url = portal.url or f"https://{portal.domain.lstrip('.')}/"
    uow.record(PortalChanged(slug=portal.slug), actor)
    return PortalOut.model_validate(portal)


def note_login(uow: UnitOfWork, caller: MachineCaller, report: LoginReport) -> bool:
    """Returns whether it is the first about this portal."""
    user_id = caller.user(uow, report.user_id)
    status = status_among(report.status, *LoginStatus)
    known = uow.session.get(PortalLogin, (user_id, report.portal))
    if not known and len(logins(uow, user_id)) >= MOST_LOGINS:
        raise Conflict(f"The limit is {MOST_LOGINS} portals for each user.")
    login = known or PortalLogin(user_id=user_id, portal=report.portal)
    login.status, login.note, login.verified_at = status, report.note, report.verified_at or uow.now
    login.display_name = report.display_name or login.display_name
    login.connected_at = report.connected_at or login.connected_at
    uow.add(login)
    return known is None


def logins(uow: UnitOfWork, user_id: str) -> list[PortalLoginOut]:
    query = (
        sa.select(PortalLogin, JobPortal.name)
        .outerjoin(JobPortal, JobPortal.slug == PortalLogin.portal)
        .where(PortalLogin.user_id == user_id)
        .order_by(JobPortal.sort_order.nulls_last(), PortalLogin.portal)
    )
    return [
        PortalLoginOut(
            portal=login.portal,
            name=name or login.portal,
            status=login.status,
            display_name=login.display_name,
            verified_at=login.verified_at,
        )
        for login, name in uow.session.execute(query)
    ]
