from dalang.base.prompts import service
from dalang.core.access import needs
from dalang.core.actors import Capability
from dalang.core.routing import Router

router = Router(tags=["prompts"])


router.serve(
    "GET /prompts",
    service.list_prompts,
    access=needs(Capability.PROJECTS_READ),
    description="Every template; with a project, also its overrides on its base branch.",
)
