from dalang.automation.attempts import ranking, service
from dalang.automation.attempts.schemas import NewAttempts, Pick, Ranking
from dalang.core.access import allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router

router = Router(prefix="/tasks/{task_id}", tags=["attempts"])


@router.get("/attempts")
@allow(needs(Capability.TASKS_READ, Capability.RUNS_READ))
async def rank_attempts(task_id: str, app: CurrentApp, actor: CurrentActor) -> Ranking:
    return await app.db.read(ranking.rank, actor, task_id)


@router.post("/attempts", status_code=202)
@allow(needs(Capability.TASKS_WRITE, Capability.RUNS_SPAWN))
async def start_attempts(
    task_id: str, new: NewAttempts, app: CurrentApp, actor: CurrentActor
) -> Ranking:
    """Have several agents try the task, or add to those that do."""
    return await service.start_attempts(app, actor, task_id, new)


@router.post("/attempts/pick", status_code=202)
@allow(needs(Capability.TASKS_READ, Capability.RUNS_READ, Capability.GIT_OPERATE))
async def pick_attempt(
    task_id: str, app: CurrentApp, actor: CurrentActor, how: Pick | None = None
) -> Ranking:
    """Queue one for landing. Once it has landed, the task is done and the others end."""
    return await app.db.write(service.pick, actor, task_id, how or Pick())
