from dalang.base.prompts import service
from dalang.base.prompts.service import PromptOut
from dalang.core.access import allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router

router = Router(tags=["prompts"])


@router.get("/prompts")
@allow(needs(Capability.PROJECTS_READ))
async def list_prompts(
    app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> list[PromptOut]:
    """Every template; with a project, also its overrides on its base branch."""
    return await service.list_prompts(app, actor, project)
