from fastapi import Response

from dalang.core.access import allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router
from dalang.work.radar import service
from dalang.work.radar.schemas import OverlapOut

router = Router(tags=["radar"])


@router.get("/radar")
@allow(needs(Capability.TASKS_READ))
async def list_overlaps(
    app: CurrentApp,
    actor: CurrentActor,
    paging: CurrentPaging,
    response: Response,
    project: str | None = None,
    task_id: str | None = None,
) -> list[OverlapOut]:
    """Unlanded tasks that change the same files as another, or as their target. Conflicts first."""
    page = await app.db.read(service.list_overlaps, actor, paging, project, task_id)
    return listed(response, page)
