from dalang.connect.pulls import existing, feedback, poller, service
from dalang.connect.pulls.schemas import Forwarding, PullDetail
from dalang.core.access import allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router

router = Router(tags=["pull requests"])


router.serve(
    "GET /pulls",
    service.list_pulls,
    access=needs(Capability.TASKS_READ),
    description="The open ones, newest first. To open one, land a task with the destination "
    "`pull-request`.",
)
router.serve(
    "GET /pulls/branch",
    existing.find_branch,
    name="get_pull_branch",
    access=needs(Capability.TASKS_READ, Capability.TASKS_WRITE),
    description="The branch of an open pull request on GitHub, for a task to work directly on.",
)
router.serve(
    "GET /tasks/{task_id}/pull",
    service.show_pull,
    name="get_pull",
    access=needs(Capability.TASKS_READ),
    description="The task's newest pull request.",
)
router.serve(
    "POST /tasks/{task_id}/pull/refresh",
    poller.refresh,
    name="refresh_pull",
    access=needs(Capability.TASKS_READ, Capability.TASKS_WRITE),
    description="Ask GitHub now.",
)


@router.post("/tasks/{task_id}/pull/forward")
@allow(needs(Capability.TASKS_READ, Capability.RUNS_WRITE, Capability.RUNS_SPAWN))
async def forward_notes(
    task_id: str, app: CurrentApp, actor: CurrentActor, how: Forwarding | None = None
) -> PullDetail:
    """Send notes to the agent now, whatever holds them up."""
    return await feedback.forward(app, actor, task_id, how or Forwarding())
