from dalang.core.access import needs
from dalang.core.actors import Capability
from dalang.core.routing import Router
from dalang.work.stacks import service

router = Router(tags=["tasks"], access=needs(Capability.TASKS_WRITE, Capability.GIT_OPERATE))

router.serve(
    "POST /tasks/{task_id}/update",
    service.update_task,
    description="Put the task's own work on the tip of its base, or of the one that is given.",
)
