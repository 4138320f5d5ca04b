"""What a user's machine calls. The paths and shapes are a contract with existing scripts."""

from typing import Annotated

from fastapi import Query, Response
from fastapi.responses import JSONResponse

from dalang.assistant.callers import CurrentMachine
from dalang.assistant.jobseeker import applications, portals, profiles, reports
from dalang.assistant.jobseeker.routers import service_router
from dalang.assistant.jobseeker.schemas import (
    ApplicationAccepted,
    Applications,
    ApplicationUpdated,
    JobProfile,
    LoginReport,
    NewApplication,
    NewReport,
    Portals,
    QuotaOut,
    StatusChange,
    WrappedApplications,
)
from dalang.assistant.schemas import Accepted
from dalang.core.access import OWN_CREDENTIAL
from dalang.core.http import CurrentApp

router = service_router("/agent", OWN_CREDENTIAL, "both", root="/v1")


@router.post("/applications", status_code=201)
async def record_application(
    new: NewApplication, app: CurrentApp, caller: CurrentMachine
) -> ApplicationAccepted:
    return await app.db.write(applications.record, caller, new)


@router.patch("/applications/status")
async def change_application_status(
    change: StatusChange, app: CurrentApp, caller: CurrentMachine
) -> ApplicationUpdated:
    return await app.db.write(applications.change_status, caller, change)


@router.get("/applications", response_class=JSONResponse)  # under `data` already
async def pick_applications(
    app: CurrentApp,
    caller: CurrentMachine,
    portal: Annotated[list[str], Query(default_factory=list, max_length=100)],
    user_id: str = "",
    status: str = "",
    random: bool = False,
    limit: Annotated[int | None, Query(ge=0, le=10**9)] = None,
) -> WrappedApplications:
    found = await app.db.read(
        lambda uow: applications.pick(uow, caller.user(uow, user_id), status, portal, random, limit)
    )
    return WrappedApplications(data=Applications(applications=found))


@router.get("/quota")
async def get_machine_quota(app: CurrentApp, caller: CurrentMachine, user_id: str = "") -> QuotaOut:
    return await app.db.read(lambda uow: applications.quota(uow, caller.user(uow, user_id)))


@router.get("/portals")
async def list_machine_portals(app: CurrentApp, _caller: CurrentMachine) -> Portals:
    return Portals(portals=await app.db.read(portals.enabled))


@router.post("/portal-status", status_code=201)
async def report_portal_login(
    report: LoginReport, app: CurrentApp, caller: CurrentMachine, response: Response
) -> Accepted:
    """200 when it replaces an earlier one."""
    if not await app.db.write(portals.note_login, caller, report):
        response.status_code = 200
    return Accepted()


@router.get("/user-profile")
async def get_machine_profile(
    app: CurrentApp, caller: CurrentMachine, user_id: str = ""
) -> JobProfile:
    return await app.db.read(lambda uow: profiles.profile_of(uow, caller.user(uow, user_id)))


@router.post("/daily-report", status_code=201)
async def add_daily_report(new: NewReport, app: CurrentApp, caller: CurrentMachine) -> Accepted:
    await app.db.write(reports.add, caller, new)
    return Accepted()
