from dalang.core.access import needs
from dalang.core.actors import Capability
from dalang.core.routing import Router
from dalang.work.radar import service

router = Router(tags=["radar"])


router.serve(
    "GET /radar",
    service.list_overlaps,
    access=needs(Capability.TASKS_READ),
    description="Unlanded tasks that change the same files as another, or as their target. "
    "Conflicts first.",
)
