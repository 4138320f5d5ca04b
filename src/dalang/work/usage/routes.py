from typing import Annotated

from fastapi import Query

from dalang.core.access import ANY_TOKEN, allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.work.usage import allowances, brakes, budgets, costs, limits
from dalang.work.usage.models import Scope
from dalang.work.usage.schemas import (
    BudgetOut,
    Grouping,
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
    by: Grouping = Grouping.DAY,
    days: Days = None,
    project: str | None = None,
    task: str | None = None,
    run: str | None = None,
) -> UsageReport:
    return await app.db.read(costs.report, by, days, project, task, run)


router.serve(
    "GET /usage/limits",
    allowances.list_limits,
    access=ANY_TOKEN,
    description="What each agent's CLI last reported of its plan.",
)
router.serve(
    "POST /usage/limits/{agent}/release",
    limits.release_now,
    name="release_limit",
    access=needs(Capability.RUNS_WRITE),
    status_code=204,
    description="Stop waiting for the reset, and tell the agent's runs to go on.",
)
router.serve(
    "GET /usage/brakes",
    brakes.list_brakes,
    access=needs(Capability.RUNS_READ),
    description="The runs that were paused for a budget, a stall or a loop.",
)


@router.get("/budgets")
@allow(needs(Capability.RUNS_READ))
async def list_budgets(app: CurrentApp, task: str | None = None) -> list[BudgetOut]:
    return await app.db.read(budgets.list_budgets, task)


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
