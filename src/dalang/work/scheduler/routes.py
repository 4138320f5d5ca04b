from fastapi import Response

from dalang.core.access import allow, by_method, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router
from dalang.work.scheduler import backlog, service
from dalang.work.scheduler.schemas import QueuedTask

router = Router(
    tags=["autopilot"], access=by_method(Capability.PROJECTS_READ, Capability.PROJECTS_WRITE)
)


router.serve("GET /autopilot", service.list_autopilots)


@router.get("/autopilot/queue")
@allow(needs(Capability.TASKS_READ))
async def list_autopilot_queue(
    app: CurrentApp,
    paging: CurrentPaging,
    response: Response,
    project: str | None = None,
) -> list[QueuedTask]:
    """The tasks that autopilot has yet to start, in order, each with the reason."""
    return listed(response, await app.db.read(backlog.list_queue, project, paging))


router.serve("PUT /projects/{project_id}/autopilot", service.change_autopilot, name="put_autopilot")
