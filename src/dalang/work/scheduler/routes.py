from fastapi import Response

from dalang.core.access import allow, by_method, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router
from dalang.work.scheduler import backlog, service
from dalang.work.scheduler.schemas import AutopilotChange, AutopilotOut, QueuedTask

router = Router(
    tags=["autopilot"], access=by_method(Capability.PROJECTS_READ, Capability.PROJECTS_WRITE)
)


@router.get("/autopilot")
async def list_autopilots(app: CurrentApp, actor: CurrentActor) -> list[AutopilotOut]:
    return await app.db.read(service.list_autopilots, actor)


@router.get("/autopilot/queue")
@allow(needs(Capability.TASKS_READ))
async def list_autopilot_queue(
    app: CurrentApp,
    actor: CurrentActor,
    paging: CurrentPaging,
    response: Response,
    project: str | None = None,
) -> list[QueuedTask]:
    """The tasks that autopilot has yet to start, in order, each with the reason."""
    return listed(response, await app.db.read(backlog.list_queue, actor, project, paging))


@router.put("/projects/{project_id}/autopilot")
async def put_autopilot(
    project_id: str, change: AutopilotChange, app: CurrentApp, actor: CurrentActor
) -> AutopilotOut:
    return await service.change_autopilot(app, actor, project_id, change)
