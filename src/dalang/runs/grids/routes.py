from dalang.core.access import ADMIN
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.runs.grids import service
from dalang.runs.grids.schemas import Grids

router = Router(prefix="/grids", tags=["grids"], access=ADMIN)


@router.get("")
async def get_grids(app: CurrentApp, actor: CurrentActor) -> Grids:
    return await app.db.read(service.read_grids, actor)


@router.put("")
async def save_grids(new: Grids, app: CurrentApp, actor: CurrentActor) -> Grids:
    """Replaces them all. A stale revision is refused with 409."""
    return await app.db.write(service.save_grids, actor, new)
