from dalang.core.access import allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.runs.methods import service
from dalang.runs.methods.schemas import Installation
from dalang.runs.runs.api import RunOut

router = Router(tags=["methods"])


router.serve("GET /methods", service.list_methods, access=needs(Capability.AGENTS_READ))


@router.post("/methods/{method_id}/install", status_code=202)
@allow(needs(Capability.AGENTS_WRITE, Capability.RUNS_SPAWN))
async def install_method(
    method_id: str, app: CurrentApp, actor: CurrentActor, how: Installation | None = None
) -> RunOut:
    """Opens a terminal that runs the catalog's command for this agent."""
    return await service.install(app, actor, method_id, how or Installation())
