from fastapi import Response

from dalang.connect.pulls import following, sending, service
from dalang.connect.pulls.schemas import Forwarding, PullDetail, PullOut
from dalang.core.access import allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router

router = Router(tags=["pull requests"])


@router.get("/pulls")
@allow(needs(Capability.TASKS_READ))
async def list_pulls(
    app: CurrentApp,
    actor: CurrentActor,
    paging: CurrentPaging,
    response: Response,
    project: str | None = None,
    task_id: str | None = None,
    history: bool = False,
) -> list[PullOut]:
    """The open ones, newest first. To open one, land a task with the destination `pull-request`."""
    page = await app.db.read(service.list_pulls, actor, paging, project, task_id, history)
    return listed(response, page)


@router.get("/tasks/{task_id}/pull")
@allow(needs(Capability.TASKS_READ))
async def get_pull(task_id: str, app: CurrentApp, actor: CurrentActor) -> PullDetail:
    """The task's newest pull request."""
    return await app.db.read(service.show_pull, actor, task_id)


@router.post("/tasks/{task_id}/pull/refresh")
@allow(needs(Capability.TASKS_READ, Capability.TASKS_WRITE))
async def refresh_pull(task_id: str, app: CurrentApp, actor: CurrentActor) -> PullDetail:
    """Ask GitHub now."""
    return await following.refresh(app, actor, task_id)


@router.post("/tasks/{task_id}/pull/forward")
@allow(needs(Capability.TASKS_READ, Capability.RUNS_WRITE, Capability.RUNS_SPAWN))
async def forward_notes(
    task_id: str, app: CurrentApp, actor: CurrentActor, how: Forwarding | None = None
) -> PullDetail:
    """Send notes to the agent now, whatever holds them up."""
    return await sending.forward(app, actor, task_id, how or Forwarding())
