from dalang.core.access import ADMIN
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.server.areas import service
from dalang.server.areas.service import AreaOut

router = Router(tags=["areas"], access=ADMIN)


@router.get("/areas")
async def list_areas(app: CurrentApp, actor: CurrentActor) -> list[AreaOut]:
    """The page's optional areas. Hiding one changes nothing but the sidebar."""
    return await app.db.read(service.list_areas, actor)
