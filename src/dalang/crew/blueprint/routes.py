from dalang.core.access import RUN, allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.crew.blueprint import founding, views
from dalang.crew.blueprint.schemas import (
    Acceptance,
    Blueprint,
    Founding,
    Impact,
    ImpactQuery,
)
from dalang.crew.schemas import CrewOut

router = Router(prefix="/crew", tags=["crew"])


@router.post("/init")
@allow(needs(*founding.FOUNDING))
async def init_crew(
    new: Founding, app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> CrewOut:
    """`overview-` explores, and writes the spec."""
    return await founding.init(app, actor, project, new)


@router.delete("/init")
@allow(needs(*founding.FOUNDING))
async def cancel_founding(
    app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> CrewOut:
    """`overview-` may write anything again. What it has written stays in its worktree."""
    return await founding.cancel(app, actor, project)


@router.post("/agree")
@allow(needs(*founding.FOUNDING))
async def agree_spec(app: CurrentApp, actor: CurrentActor, project: str | None = None) -> CrewOut:
    """`overview-` goes on to the architecture and the proposal."""
    return await founding.agree(app, actor, project)


@router.post("/accept")
@allow(needs(*founding.FOUNDING, *founding.ACCEPTING))
async def accept_proposal(
    app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> Acceptance:
    """Adds the specialists, and lands their ownership and the work of `overview-`."""
    return await founding.accept(app, actor, project)


@router.get("/blueprint")
@allow(needs(Capability.CREW_READ) | RUN)
async def get_blueprint(
    app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> Blueprint:
    return await views.show_blueprint(app, actor, project)


@router.post("/impact")
@allow(needs(Capability.CREW_READ) | RUN)
async def assess_impact(
    query: ImpactQuery, app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> Impact:
    return await views.assess_impact(app, actor, project, query.paths)
