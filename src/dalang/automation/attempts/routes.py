from dalang.automation.attempts import ranking, service
from dalang.automation.attempts.schemas import Pick, Ranking
from dalang.core.access import allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router

router = Router(prefix="/tasks/{task_id}", tags=["attempts"])


router.serve(
    "GET /attempts",
    ranking.rank,
    name="rank_attempts",
    access=needs(Capability.TASKS_READ, Capability.RUNS_READ),
)
router.serve(
    "POST /attempts",
    service.start_attempts,
    access=needs(Capability.TASKS_WRITE, Capability.RUNS_SPAWN),
    status_code=202,
    description="Have several agents try the task, or add to those that do.",
)


@router.post("/attempts/pick", status_code=202)
@allow(needs(Capability.TASKS_READ, Capability.RUNS_READ, Capability.GIT_OPERATE))
async def pick_attempt(
    task_id: str, app: CurrentApp, actor: CurrentActor, how: Pick | None = None
) -> Ranking:
    """Queue one for landing. Once it has landed, the task is done and the others end."""
    return await app.db.write(service.pick, actor, task_id, how or Pick())
