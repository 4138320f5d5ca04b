from typing import Annotated

from fastapi import Query, Response

from dalang.core.access import allow, by_method, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router
from dalang.work.landing import policy, service, views
from dalang.work.landing.models import LandingState
from dalang.work.landing.schemas import (
    LandingLog,
    LandingOptions,
    LandingOut,
    NewLandings,
    PolicyChange,
    PolicyOut,
    TrialLog,
    TrialOut,
)
from dalang.work.tasks.schemas import TaskDetail

router = Router(tags=["landing"], access=by_method(Capability.TASKS_READ, Capability.GIT_OPERATE))


@router.post("/tasks/{task_id}/land", status_code=202)
async def land_task(
    task_id: str, app: CurrentApp, actor: CurrentActor, options: LandingOptions | None = None
) -> TaskDetail:
    return await app.db.write(service.request_landing, actor, task_id, options)


@router.post("/tasks/{task_id}/allow", status_code=202)
@allow(needs(Capability.GIT_OPERATE, Capability.TASKS_LIFECYCLE))
async def allow_held_work(task_id: str, app: CurrentApp, actor: CurrentActor) -> TaskDetail:
    """Let through what the task's `held` lists, and go on with its finish or its landing."""
    return await app.db.write(service.allow_held, actor, task_id)


@router.delete("/tasks/{task_id}/land")
async def withdraw_landing(task_id: str, app: CurrentApp, actor: CurrentActor) -> TaskDetail:
    return await app.db.write(service.withdraw_landing, actor, task_id)


@router.post("/landings", status_code=202)
async def land_tasks(new: NewLandings, app: CurrentApp, actor: CurrentActor) -> list[TaskDetail]:
    """Queue several tasks at once, so that they are verified together."""
    return await app.db.write(service.request_landings, actor, new)


@router.get("/landings")
async def list_landings(
    app: CurrentApp,
    actor: CurrentActor,
    paging: CurrentPaging,
    response: Response,
    project: str | None = None,
    task_id: str | None = None,
    state: Annotated[list[LandingState] | None, Query()] = None,
    with_changes: bool = False,
    standing: bool = False,
) -> list[LandingOut]:
    """Newest first. `standing` leaves one for each task whose outcome is `landed`,
    and counts 1,000 of them at most."""
    page = await app.db.read(
        views.list_landings, actor, paging, project, task_id, state, with_changes, standing
    )
    return listed(response, page)


@router.delete("/landings/{landing_id}")
async def withdraw_landing_by_id(
    landing_id: str, app: CurrentApp, actor: CurrentActor
) -> LandingOut:
    return await app.db.write(service.withdraw_by_id, actor, landing_id)


@router.post("/landings/{landing_id}/revert", status_code=202)
async def revert_landing(landing_id: str, app: CurrentApp, actor: CurrentActor) -> LandingOut:
    """Replies with the revert, which is a landing of its own."""
    return await app.db.write(service.request_revert, actor, landing_id)


@router.get("/landings/{landing_id}/log")
async def get_landing_log(landing_id: str, app: CurrentApp, actor: CurrentActor) -> LandingLog:
    return await app.db.read(views.read_log, actor, landing_id)


@router.get("/trials")
async def list_trials(
    app: CurrentApp,
    actor: CurrentActor,
    paging: CurrentPaging,
    response: Response,
    project: str | None = None,
    landing_id: str | None = None,
) -> list[TrialOut]:
    """The merge queue's verify runs, newest first."""
    page = await app.db.read(views.list_trials, actor, paging, project, landing_id)
    return listed(response, page)


@router.get("/trials/{trial_id}/log")
async def get_trial_log(trial_id: str, app: CurrentApp, actor: CurrentActor) -> TrialLog:
    return await app.db.read(views.read_trial_log, actor, trial_id)


@router.get("/projects/{project_id}/landing-policy")
@allow(needs(Capability.PROJECTS_READ))
async def get_project_policy(project_id: str, app: CurrentApp, actor: CurrentActor) -> PolicyOut:
    return await app.db.read(policy.show_for_project, actor, project_id)


@router.patch("/projects/{project_id}/landing-policy")
@allow(needs(Capability.PROJECTS_WRITE, Capability.GIT_OPERATE))
async def change_project_policy(
    project_id: str, change: PolicyChange, app: CurrentApp, actor: CurrentActor
) -> PolicyOut:
    return await policy.change_for_project(app, actor, project_id, change)


@router.get("/tasks/{task_id}/landing-policy")
async def get_task_policy(task_id: str, app: CurrentApp, actor: CurrentActor) -> PolicyOut:
    return await app.db.read(policy.show_for_task, actor, task_id)


@router.patch("/tasks/{task_id}/landing-policy")
@allow(needs(Capability.TASKS_WRITE, Capability.GIT_OPERATE))
async def change_task_policy(
    task_id: str, change: PolicyChange, app: CurrentApp, actor: CurrentActor
) -> PolicyOut:
    return await policy.change_for_task(app, actor, task_id, change)
