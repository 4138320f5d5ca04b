from typing import Annotated

from fastapi import Query

from dalang.core.access import ANY_TOKEN, allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.work.usage import allowances, brakes, budgets, costs, limits
from dalang.work.usage.models import Scope
from dalang.work.usage.schemas import (
    BrakeOut,
    BudgetOut,
    Grouping,
    LimitOut,
    NewBudget,
    NewProjectBudget,
    UsageReport,
)

router = Router(tags=["usage"])
Days = Annotated[int | None, Query(ge=1, le=366, description="Up to today. Default: all time.")]


@router.get("/usage")
@allow(needs(Capability.RUNS_READ))
async def get_usage(
    app: CurrentApp,
    actor: CurrentActor,
    by: Grouping = Grouping.DAY,
    days: Days = None,
    project: str | None = None,
    task: str | None = None,
    run: str | None = None,
) -> UsageReport:
    return await app.db.read(costs.report, actor, by, days, project, task, run)


@router.get("/usage/limits")
@allow(ANY_TOKEN)
async def list_limits(app: CurrentApp, actor: CurrentActor) -> list[LimitOut]:
    """What each agent's CLI last reported of its plan."""
    return await allowances.list_limits(app, actor)


@router.post("/usage/limits/{agent}/release", status_code=204)
@allow(needs(Capability.RUNS_WRITE))
async def release_limit(agent: str, app: CurrentApp, actor: CurrentActor) -> None:
    """Stop waiting for the reset, and tell the agent's runs to go on."""
    await app.db.write(limits.release_now, actor, agent)


@router.get("/usage/brakes")
@allow(needs(Capability.RUNS_READ))
async def list_brakes(app: CurrentApp, actor: CurrentActor) -> list[BrakeOut]:
    """The runs that were paused for a budget, a stall or a loop."""
    return await app.db.read(brakes.list_brakes, actor)


@router.get("/budgets")
@allow(needs(Capability.RUNS_READ))
async def list_budgets(
    app: CurrentApp, actor: CurrentActor, task: str | None = None
) -> list[BudgetOut]:
    return await app.db.read(budgets.list_budgets, actor, task)


@router.put("/tasks/{task_id}/budget")
@allow(needs(Capability.SETTINGS_WRITE))
async def put_task_budget(
    task_id: str, new: NewBudget, app: CurrentApp, actor: CurrentActor
) -> BudgetOut | None:
    return await app.db.write(budgets.set_budget, actor, Scope.TASK, task_id, new.usd)


@router.delete("/tasks/{task_id}/budget", status_code=204)
@allow(needs(Capability.SETTINGS_WRITE))
async def delete_task_budget(task_id: str, app: CurrentApp, actor: CurrentActor) -> None:
    await app.db.write(budgets.set_budget, actor, Scope.TASK, task_id, None)


@router.put("/projects/{project_id}/budget")
@allow(needs(Capability.SETTINGS_WRITE))
async def put_project_budget(
    project_id: str, new: NewProjectBudget, app: CurrentApp, actor: CurrentActor
) -> BudgetOut | None:
    return await app.db.write(
        budgets.set_budget, actor, Scope.PROJECT, project_id, new.usd, new.period
    )


@router.delete("/projects/{project_id}/budget", status_code=204)
@allow(needs(Capability.SETTINGS_WRITE))
async def delete_project_budget(project_id: str, app: CurrentApp, actor: CurrentActor) -> None:
    await app.db.write(budgets.set_budget, actor, Scope.PROJECT, project_id, None)
