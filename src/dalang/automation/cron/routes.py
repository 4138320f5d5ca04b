from fastapi import Response

from dalang.automation.cron import service
from dalang.automation.cron.schemas import CronOut
from dalang.core.access import ADMIN
from dalang.core.http import CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router

router = Router(tags=["cron"], access=ADMIN)


@router.get("/cron")
async def list_cron_jobs(
    app: CurrentApp,
    paging: CurrentPaging,
    response: Response,
    project: str | None = None,
) -> list[CronOut]:
    return listed(response, await app.db.read(service.list_jobs, project, paging))


router.serve("POST /cron", service.add_job, name="add_cron_job", status_code=201)
router.serve("PATCH /cron/{job_id}", service.change_job, name="change_cron_job")
router.serve("DELETE /cron/{job_id}", service.delete_job, name="delete_cron_job")
router.serve(
    "GET /cron/{job_id}/firings",
    service.list_firings,
    name="list_cron_firings",
    description="Newest first.",
)
router.serve(
    "POST /cron/{job_id}/firings",
    service.fire_now,
    name="fire_cron_job",
    status_code=202,
    description="Fire it now, as if it were due.",
)
