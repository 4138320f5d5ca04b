from dalang.core.access import needs
from dalang.core.actors import Capability
from dalang.core.routing import Router
from dalang.work.inbox import service

router = Router(tags=["autopilot"])


router.serve(
    "GET /inbox",
    service.list_inbox,
    access=needs(Capability.TASKS_READ, Capability.RUNS_READ),
    description="All that waits for a person on this machine, oldest first.",
)
