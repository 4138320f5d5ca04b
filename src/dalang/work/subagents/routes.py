from fastapi import Request, Response

from dalang.core.access import allow, by_method, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed, while_connected
from dalang.core.routing import Router
from dalang.work.subagents import catalog, evaluation, metrics, orchestration, service
from dalang.work.subagents.schemas import (
    Catalog,
    EvalCase,
    EvalRequest,
    EvalResult,
    InvocationOut,
    Metric,
    NewOrchestration,
    NewRating,
    NewSubagent,
    OrchestrationOut,
    SubagentChange,
    SubagentOut,
)
from dalang.work.tasks.models import Flow

router = Router(
    tags=["subagents"], access=by_method(Capability.AGENTS_READ, Capability.AGENTS_WRITE)
)


@router.get("/subagents")
async def list_subagents(
    app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> list[SubagentOut]:
    """The global ones, or those that a project's runs would get."""
    return await app.db.read(service.list_subagents, actor, project)


@router.post("/subagents", status_code=201)
@allow(needs(Capability.AGENTS_READ, Capability.AGENTS_WRITE, Capability.RUNS_SPAWN))
async def add_subagent(
    new: NewSubagent, app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> SubagentOut:
    return await service.add(app, actor, new, project)


@router.get("/subagents/{name}")
async def get_subagent(
    name: str, app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> SubagentOut:
    return await app.db.read(service.show, actor, name, project)


@router.patch("/subagents/{name}")
@allow(needs(Capability.AGENTS_READ, Capability.AGENTS_WRITE, Capability.RUNS_SPAWN))
async def change_subagent(
    name: str,
    changes: SubagentChange,
    app: CurrentApp,
    actor: CurrentActor,
    project: str | None = None,
) -> SubagentOut:
    """With a project, a global one is copied into it first."""
    return await service.change(app, actor, name, changes, project)


@router.delete("/subagents/{name}", status_code=204)
@allow(needs(Capability.AGENTS_READ, Capability.AGENTS_WRITE, Capability.RUNS_SPAWN))
async def remove_subagent(
    name: str, app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> None:
    await app.db.write(service.remove, actor, name, project)


@router.get("/subagent-catalog")
async def get_subagent_catalog(
    app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> Catalog:
    return await catalog.load(app, actor, project)


@router.get("/subagent-metrics")
async def list_subagent_metrics(
    app: CurrentApp, actor: CurrentActor, name: str | None = None, project: str | None = None
) -> list[Metric]:
    return await app.db.read(metrics.list_metrics, actor, name, project)


@router.get("/subagent-invocations")
async def list_invocations(
    app: CurrentApp,
    actor: CurrentActor,
    paging: CurrentPaging,
    response: Response,
    name: str | None = None,
    project: str | None = None,
) -> list[InvocationOut]:
    """Newest first."""
    page = await app.db.read(metrics.list_invocations, actor, name, project, paging)
    return listed(response, page)


@router.put("/subagent-invocations/{invocation_id}/rating")
async def rate_invocation(
    invocation_id: str, new: NewRating, app: CurrentApp, actor: CurrentActor
) -> InvocationOut:
    return await app.db.write(metrics.rate, actor, invocation_id, new.rating)


@router.get("/subagent-evals")
async def list_eval_cases(actor: CurrentActor) -> list[EvalCase]:
    return evaluation.list_cases(actor)


@router.post("/subagent-evals/{case_id}")
@allow(needs(Capability.AGENTS_READ, Capability.RUNS_SPAWN))
async def run_eval_case(
    case_id: str, how: EvalRequest, request: Request, app: CurrentApp, actor: CurrentActor
) -> EvalResult:
    """Calls a model, and replies within about three minutes."""
    return await while_connected(request, evaluation.run_case(app, actor, case_id, how))


@router.get("/orchestrations")
async def list_orchestrations(
    app: CurrentApp, actor: CurrentActor, agent: str | None = None
) -> list[OrchestrationOut]:
    """One for each flow, for this agent or the default one."""
    return await app.db.read(orchestration.list_flows, actor, agent)


@router.put("/orchestrations/{flow}")
async def put_orchestration(
    flow: Flow, new: NewOrchestration, app: CurrentApp, actor: CurrentActor
) -> OrchestrationOut:
    return await app.db.write(orchestration.switch_on, actor, flow, new)


@router.delete("/orchestrations/{flow}")
async def delete_orchestration(
    flow: Flow, app: CurrentApp, actor: CurrentActor, agent: str | None = None
) -> OrchestrationOut:
    return await app.db.write(orchestration.switch_off, actor, flow, agent)
