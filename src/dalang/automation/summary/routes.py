from datetime import timedelta
from typing import Annotated

from fastapi import Query

from dalang.automation.summary import service
from dalang.automation.summary.schemas import Summary
from dalang.core.access import allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router

router = Router(tags=["autopilot"])


@router.get("/summary")
@allow(needs(Capability.TASKS_READ, Capability.RUNS_READ))
async def get_summary(
    app: CurrentApp,
    actor: CurrentActor,
    project: str | None = None,
    hours: Annotated[float, Query(gt=0, le=24 * 366)] = 24,
) -> Summary:
    """What landed in the last hours, what that time cost, and what needs a person now."""
    return await app.db.read(service.summarise, actor, project, timedelta(hours=hours))
