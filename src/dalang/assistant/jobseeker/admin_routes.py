"""The control room's side. Portals are at the gateway's path too, where `wrap_data` applies."""

from typing import Annotated

from fastapi import Depends, Response

from dalang.assistant.jobseeker import applications, job_files, portals
from dalang.assistant.jobseeker.routers import service_router
from dalang.assistant.jobseeker.schemas import (
    ApplicationOut,
    JobFile,
    JobPosting,
    JobsImported,
    NewPortal,
    PortalChange,
    PortalOut,
    QuotaOut,
)
from dalang.assistant.service import named
from dalang.core.access import ADMIN
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.routing import BodyLimit, Router

router = Router(tags=["jobseeker"], access=ADMIN)
gateway_router = service_router("/v1/admin", ADMIN, "control")


async def _named_user(user: str, app: CurrentApp, actor: CurrentActor) -> str:
    return (await app.db.read(named, actor, user)).user_id


NamedUser = Annotated[str, Depends(_named_user)]


@router.get("/job-portals")
@gateway_router.get("/portals", name="admin_list_portals")
async def list_job_portals(app: CurrentApp) -> list[PortalOut]:
    return await app.db.read(portals.list_all)


@router.post("/job-portals", status_code=201)
@gateway_router.post("/portals", status_code=201, name="admin_add_portal")
async def add_job_portal(new: NewPortal, app: CurrentApp, actor: CurrentActor) -> PortalOut:
    return await app.db.write(portals.add, actor, new)


@router.put("/job-portals/{slug}")
@gateway_router.put("/portals/{slug}", name="admin_change_portal")
async def change_job_portal(
    slug: str, wanted: PortalChange, app: CurrentApp, actor: CurrentActor
) -> PortalOut:
    return await app.db.write(portals.change, actor, slug, wanted)


@router.delete("/job-portals/{slug}")
@gateway_router.delete("/portals/{slug}", name="admin_remove_portal")
async def remove_job_portal(slug: str, app: CurrentApp, actor: CurrentActor) -> PortalOut:
    return await app.db.write(portals.remove, actor, slug)


@router.get("/assistants/{user}/quota")
async def get_users_quota(app: CurrentApp, user_id: NamedUser) -> QuotaOut:
    return await app.db.read(applications.quota, user_id)


@router.get("/assistants/{user}/applications")
async def list_users_applications(
    app: CurrentApp, user_id: NamedUser, paging: CurrentPaging, response: Response, status: str = ""
) -> list[ApplicationOut]:
    return listed(response, await app.db.read(applications.list_of, user_id, status, paging))


@router.post("/assistants/{user}/applications", status_code=201)
async def queue_users_job(job: JobPosting, app: CurrentApp, user_id: NamedUser) -> ApplicationOut:
    return ApplicationOut.model_validate(await app.db.write(applications.queue, user_id, job))


@router.post("/assistants/{user}/applications/import")
@BodyLimit(job_files.LARGEST_FILE, "Split the file.")
async def import_users_jobs(file: JobFile, app: CurrentApp, user_id: NamedUser) -> JobsImported:
    return await job_files.import_jobs(app, user_id, file.content)


@router.delete("/assistants/{user}/applications/{application_id}")
async def remove_users_job(
    application_id: str, app: CurrentApp, user_id: NamedUser
) -> ApplicationOut:
    return await app.db.write(applications.remove, user_id, application_id)
