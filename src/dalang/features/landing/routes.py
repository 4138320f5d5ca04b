from typing import Annotated

from fastapi import Query, Response

from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router
from dalang.features.landing import service
from dalang.features.landing.models import LandingState
from dalang.features.landing.schemas import LandingLog, LandingOut
from dalang.features.tasks.schemas import TaskDetail

router = Router(tags=["landing"])


@router.post("/tasks/{task_id}/land", status_code=202)
async def land_task(task_id: str, app: CurrentApp, actor: CurrentActor) -> TaskDetail:
    return await app.db.write(service.request_landing, actor, task_id)


@router.delete("/tasks/{task_id}/land")
async def withdraw_landing(task_id: str, app: CurrentApp, actor: CurrentActor) -> TaskDetail:
    return await app.db.write(service.withdraw_landing, actor, task_id)


@router.get("/landings")
async def list_landings(
    app: CurrentApp,
    actor: CurrentActor,
    paging: CurrentPaging,
    response: Response,
    project: str | None = None,
    task_id: str | None = None,
    state: Annotated[list[LandingState] | None, Query()] = None,
) -> list[LandingOut]:
    """Newest first."""
    page = await app.db.read(service.list_landings, actor, paging, project, task_id, state)
    return listed(response, page)


@router.get("/landings/{landing_id}/log")
async def get_landing_log(landing_id: str, app: CurrentApp, actor: CurrentActor) -> LandingLog:
    return await app.db.read(service.read_log, actor, landing_id)
