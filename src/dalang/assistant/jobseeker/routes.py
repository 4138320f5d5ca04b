"""The end user's routes."""

from fastapi import Response

from dalang.assistant.callers import EndUser
from dalang.assistant.jobseeker import applications, job_files, portals, profiles, reports
from dalang.assistant.jobseeker.routers import service_router
from dalang.assistant.jobseeker.schemas import (
    ApplicationOut,
    JobFile,
    JobPosting,
    JobProfile,
    JobsImported,
    PortalLoginOut,
    PortalOut,
    QuotaOut,
    ReportOut,
)
from dalang.core.access import USER
from dalang.core.http import CurrentApp, CurrentPaging, listed
from dalang.core.routing import BodyLimit

router = service_router("/v1", USER, "both")


@router.get("/quota")
async def get_own_quota(app: CurrentApp, user_id: EndUser) -> QuotaOut:
    return await app.db.read(applications.quota, user_id)


@router.get("/applications")
async def list_own_applications(
    app: CurrentApp, user_id: EndUser, paging: CurrentPaging, response: Response, status: str = ""
) -> list[ApplicationOut]:
    return listed(response, await app.db.read(applications.list_of, user_id, status, paging))


@router.post("/applications", status_code=201)
async def queue_own_job(job: JobPosting, app: CurrentApp, user_id: EndUser) -> ApplicationOut:
    return ApplicationOut.model_validate(await app.db.write(applications.queue, user_id, job))


@router.post("/applications/import")
@BodyLimit(job_files.LARGEST_FILE, "Split the file.")
async def import_own_jobs(file: JobFile, app: CurrentApp, user_id: EndUser) -> JobsImported:
    return await job_files.import_jobs(app, user_id, file.content)


@router.delete("/applications/{application_id}")
async def remove_own_job(application_id: str, app: CurrentApp, user_id: EndUser) -> ApplicationOut:
    """A queued one. While the assistant works, it is marked `skipped` instead."""
    return await app.db.write(applications.remove, user_id, application_id)


@router.get("/portals")
async def list_offered_portals(app: CurrentApp, _user_id: EndUser) -> list[PortalOut]:
    return await app.db.read(portals.enabled)


@router.get("/portal-status")
async def list_own_portal_logins(app: CurrentApp, user_id: EndUser) -> list[PortalLoginOut]:
    return await app.db.read(portals.logins, user_id)


@router.get("/profile")
async def get_own_profile(app: CurrentApp, user_id: EndUser) -> JobProfile:
    return await app.db.read(profiles.profile_of, user_id)


@router.put("/profile")
async def save_own_profile(change: JobProfile, app: CurrentApp, user_id: EndUser) -> JobProfile:
    """Any of the four parts that is left out stays as it is."""
    return await app.db.write(profiles.save, user_id, change)


@router.get("/daily-reports")
async def list_own_reports(
    app: CurrentApp, user_id: EndUser, paging: CurrentPaging, response: Response
) -> list[ReportOut]:
    return listed(response, await app.db.read(reports.list_of, user_id, paging))
