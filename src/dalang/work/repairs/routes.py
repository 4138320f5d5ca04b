from dalang.core.access import allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.work.repairs import service
from dalang.work.repairs.schemas import NewRepair
from dalang.work.tasks.api import Repairer, TaskDetail

router = Router(tags=["landing"])


@router.post("/tasks/{task_id}/repair", status_code=202)
@allow(needs(Capability.RUNS_SPAWN, Capability.GIT_OPERATE))
async def repair_task(
    task_id: str, app: CurrentApp, actor: CurrentActor, how: NewRepair | None = None
) -> TaskDetail:
    """Send a task that conflicts or failed verify to an agent. It then lands again."""
    by = Repairer((how or NewRepair()).by)
    return await app.db.write(service.request_repair, actor, task_id, by)
