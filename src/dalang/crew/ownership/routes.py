from typing import Annotated

from fastapi import Query

from dalang.core.access import RUN, allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.crew.ownership import service
from dalang.crew.ownership.schemas import (
    ApprovalOut,
    NewApproval,
    PathOwners,
)

router = Router(prefix="/crew", tags=["crew"])


router.serve(
    "GET /ownership",
    service.draw_map,
    name="get_ownership",
    access=needs(Capability.CREW_READ) | RUN,
    description="Of this project's base branch.",
)


@router.get("/owners")
@allow(needs(Capability.CREW_READ) | RUN)
async def list_owners(
    path: Annotated[list[str], Query(max_length=200)],
    app: CurrentApp,
    actor: CurrentActor,
    project: str | None = None,
) -> list[PathOwners]:
    return await service.owners_of(app, actor, project, path)


@router.post("/approvals")
@allow(needs(Capability.GIT_OPERATE) | RUN)
async def approve_change(
    new: NewApproval, app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> list[ApprovalOut]:
    """Let a specialist change another's files until its branch lands. Returns all that it has."""
    return await service.approve(app, actor, project, new)
