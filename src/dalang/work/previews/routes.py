from dalang.core.access import allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.work.previews import service
from dalang.work.previews.schemas import PreviewOut

router = Router(prefix="/tasks/{task_id}/preview", tags=["previews"])


@router.get("")
@allow(needs(Capability.RUNS_READ))
async def get_preview(task_id: str, app: CurrentApp, actor: CurrentActor) -> PreviewOut:
    return await service.show_preview(app, actor, task_id)


@router.post("/start", status_code=202)
@allow(needs(Capability.RUNS_READ, Capability.RUNS_SPAWN))
async def start_preview(task_id: str, app: CurrentApp, actor: CurrentActor) -> PreviewOut:
    return await service.start_preview(app, actor, task_id)


@router.post("/stop", status_code=202)
@allow(needs(Capability.RUNS_READ, Capability.RUNS_WRITE))
async def stop_preview(task_id: str, app: CurrentApp, actor: CurrentActor) -> PreviewOut:
    return await service.stop_preview(app, actor, task_id)
