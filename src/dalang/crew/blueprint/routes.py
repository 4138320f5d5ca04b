from dalang.core.access import RUN, allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.crew.blueprint import setup_steps, views
from dalang.crew.blueprint.schemas import (
    Founding,
    Impact,
    ImpactQuery,
)
from dalang.crew.schemas import CrewOut

router = Router(prefix="/crew", tags=["crew"])


@router.post("/init")
@allow(needs(*setup_steps.FOUNDING))
async def init_crew(
    new: Founding, app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> CrewOut:
    """`overview-` explores, and writes the spec."""
    return await setup_steps.init(app, actor, project, new)


router.serve(
    "DELETE /init",
    setup_steps.cancel,
    name="cancel_founding",
    access=needs(*setup_steps.FOUNDING),
    description="`overview-` may write anything again. What it has written stays in its worktree.",
)
router.serve(
    "POST /agree",
    setup_steps.agree,
    name="agree_spec",
    access=needs(*setup_steps.FOUNDING),
    description="`overview-` goes on to the architecture and the proposal.",
)
router.serve(
    "POST /accept",
    setup_steps.accept,
    name="accept_proposal",
    access=needs(*setup_steps.FOUNDING, *setup_steps.ACCEPTING),
    description="Adds the specialists, and lands their ownership and the work of `overview-`.",
)
router.serve(
    "GET /blueprint",
    views.show_blueprint,
    name="get_blueprint",
    access=needs(Capability.CREW_READ) | RUN,
)


@router.post("/impact")
@allow(needs(Capability.CREW_READ) | RUN)
async def assess_impact(
    query: ImpactQuery, app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> Impact:
    return await views.assess_impact(app, actor, project, query.paths)
