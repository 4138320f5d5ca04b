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
    NewRating,
)

router = Router(
    tags=["subagents"], access=by_method(Capability.AGENTS_READ, Capability.AGENTS_WRITE)
)


router.serve(
    "GET /subagents",
    service.list_subagents,
    description="The global ones, or those that a project's runs would get.",
)
router.serve(
    "POST /subagents",
    service.add,
    name="add_subagent",
    access=needs(Capability.AGENTS_READ, Capability.AGENTS_WRITE, Capability.RUNS_SPAWN),
    status_code=201,
)
router.serve("GET /subagents/{name}", service.show, name="get_subagent")
router.serve(
    "PATCH /subagents/{name}",
    service.change,
    name="change_subagent",
    access=needs(Capability.AGENTS_READ, Capability.AGENTS_WRITE, Capability.RUNS_SPAWN),
    description="With a project, a global one is copied into it first.",
)
router.serve(
    "DELETE /subagents/{name}",
    service.remove,
    name="remove_subagent",
    access=needs(Capability.AGENTS_READ, Capability.AGENTS_WRITE, Capability.RUNS_SPAWN),
    status_code=204,
)


@router.get("/subagent-catalog")
async def get_subagent_catalog(app: CurrentApp, project: str | None = None) -> Catalog:
    return await catalog.load(app, project)


router.serve("GET /subagent-metrics", metrics.list_metrics, name="list_subagent_metrics")


@router.get("/subagent-invocations")
async def list_invocations(
    app: CurrentApp,
    paging: CurrentPaging,
    response: Response,
    name: str | None = None,
    project: str | None = None,
) -> list[InvocationOut]:
    """Newest first."""
    page = await app.db.read(metrics.list_invocations, name, project, paging)
    return listed(response, page)


@router.put("/subagent-invocations/{invocation_id}/rating")
async def rate_invocation(
    invocation_id: str, new: NewRating, app: CurrentApp, actor: CurrentActor
) -> InvocationOut:
    return await app.db.write(metrics.rate, actor, invocation_id, new.rating)


@router.get("/subagent-evals")
async def list_eval_cases() -> list[EvalCase]:
    return evaluation.list_cases()


@router.post("/subagent-evals/{case_id}")
@allow(needs(Capability.AGENTS_READ, Capability.RUNS_SPAWN))
async def run_eval_case(
    case_id: str, how: EvalRequest, request: Request, app: CurrentApp
) -> EvalResult:
    """Calls a model, and replies within about three minutes."""
    return await while_connected(request, evaluation.run_case(app, case_id, how))


router.serve(
    "GET /orchestrations",
    orchestration.list_flows,
    name="list_orchestrations",
    description="One for each flow, for this agent or the default one.",
)
router.serve("PUT /orchestrations/{flow}", orchestration.switch_on, name="put_orchestration")
router.serve("DELETE /orchestrations/{flow}", orchestration.switch_off, name="delete_orchestration")
