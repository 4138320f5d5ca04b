from fastapi import Response

from dalang.automation.cron import service
from dalang.automation.cron.schemas import CronChange, CronOut, FiringOut, NewCron
from dalang.core.access import ADMIN
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router

router = Router(tags=["cron"], access=ADMIN)


@router.get("/cron")
async def list_cron_jobs(
    app: CurrentApp,
    actor: CurrentActor,
    paging: CurrentPaging,
    response: Response,
    project: str | None = None,
) -> list[CronOut]:
    return listed(response, await app.db.read(service.list_jobs, actor, project, paging))


@router.post("/cron", status_code=201)
async def add_cron_job(new: NewCron, app: CurrentApp, actor: CurrentActor) -> CronOut:
    return await app.db.write(service.add_job, actor, new)


@router.patch("/cron/{job_id}")
async def change_cron_job(
    job_id: str, change: CronChange, app: CurrentApp, actor: CurrentActor
) -> CronOut:
    return await app.db.write(service.change_job, actor, job_id, change)


@router.delete("/cron/{job_id}")
async def delete_cron_job(job_id: str, app: CurrentApp, actor: CurrentActor) -> CronOut:
    return await app.db.write(service.delete_job, actor, job_id)


@router.get("/cron/{job_id}/firings")
async def list_cron_firings(
    job_id: str, app: CurrentApp, actor: CurrentActor, paging: CurrentPaging, response: Response
) -> list[FiringOut]:
    """Newest first."""
    return listed(response, await app.db.read(service.list_firings, actor, job_id, paging))


@router.post("/cron/{job_id}/firings", status_code=202)
async def fire_cron_job(job_id: str, app: CurrentApp, actor: CurrentActor) -> FiringOut:
    """Fire it now, as if it were due."""
    return await app.db.write(service.fire_now, actor, job_id)
