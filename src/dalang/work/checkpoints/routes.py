from dalang.core.access import allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.runs.runs.api import RunOut
from dalang.work.checkpoints import pauses

router = Router(tags=["runs"])


@router.post("/runs/{run_id}/pause")
@allow(needs(Capability.RUNS_WRITE))
async def pause_run(
    run_id: str, app: CurrentApp, actor: CurrentActor, at_once: bool = False
) -> RunOut:
    """Get a checkpoint, unless `at_once`, then end the process. Replies when it is parked."""
    return await pauses.pause_run(app, actor, run_id, at_once=at_once)
