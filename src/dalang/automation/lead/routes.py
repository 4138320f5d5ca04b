from fastapi import Request, Response

from dalang.automation.lead import asks, chains, overruling, pulse, switches, trail
from dalang.automation.lead.schemas import (
    Advice,
    ChainOut,
    DecisionOut,
    LeadAsk,
    LeadQuestion,
    LeadStatus,
    NewChain,
    OptInChange,
    OptInOut,
    Override,
)
from dalang.core.access import RUN, allow, by_method, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed, while_connected
from dalang.core.routing import Router

router = Router(tags=["lead"], access=by_method(Capability.LEAD_READ, Capability.LEAD_WRITE))


@router.get("/lead")
async def get_lead(app: CurrentApp, actor: CurrentActor) -> LeadStatus:
    """To pause it, set `lead.paused`."""
    return await switches.show_status(app, actor)


@router.put("/projects/{project_id}/lead")
async def put_lead_opt_in(
    project_id: str, change: OptInChange, app: CurrentApp, actor: CurrentActor
) -> OptInOut:
    return await switches.change_opt_in(app, actor, project_id, change)


@router.post("/projects/{project_id}/lead/pulse")
@allow(needs(Capability.LEAD_READ, Capability.LEAD_ASK, Capability.RUNS_SPAWN))
async def pulse_lead(
    project_id: str, request: Request, app: CurrentApp, actor: CurrentActor
) -> list[DecisionOut]:
    """Take the pulse now, and wait for its decisions."""
    return await while_connected(request, pulse.pulse_now(app, actor, project_id))


@router.post("/lead/ask")
@allow(needs(Capability.LEAD_ASK))
async def ask_lead(new: LeadAsk, request: Request, app: CurrentApp, actor: CurrentActor) -> Advice:
    """Waits for the verdict. Off: 409. Failed: 502. Busy: 503. Timed out: 504."""
    return await while_connected(request, asks.ask(app, actor, new))


@router.post("/run/lead/ask")
@allow(RUN)
async def ask_lead_from_run(
    new: LeadQuestion, request: Request, app: CurrentApp, actor: CurrentActor
) -> Advice:
    return await while_connected(request, asks.ask_from_run(app, actor, new))


@router.get("/lead/decisions")
async def list_decisions(
    app: CurrentApp,
    actor: CurrentActor,
    paging: CurrentPaging,
    response: Response,
    project: str | None = None,
    task_id: str | None = None,
) -> list[DecisionOut]:
    """The trail, newest first."""
    page = await app.db.read(trail.list_decisions, actor, paging, project, task_id)
    return listed(response, page)


@router.get("/lead/decisions/{decision_id}")
async def get_decision(decision_id: str, app: CurrentApp, actor: CurrentActor) -> DecisionOut:
    return await app.db.read(trail.show_decision, actor, decision_id)


@router.post("/lead/decisions/{decision_id}/override")
@allow(needs(Capability.RUNS_WRITE, Capability.LEAD_READ, Capability.LEAD_WRITE))
async def override_decision(
    decision_id: str, new: Override, app: CurrentApp, actor: CurrentActor
) -> DecisionOut:
    return await app.db.write(overruling.override, actor, decision_id, new)


@router.get("/lead/chains")
async def list_chains(
    app: CurrentApp, actor: CurrentActor, paging: CurrentPaging, response: Response
) -> list[ChainOut]:
    """Those that are open or have several steps, newest first."""
    return listed(response, await app.db.read(chains.list_chains, actor, paging))


@router.post("/lead/chains", status_code=201)
@allow(needs(Capability.LEAD_ASK))
async def open_chain(new: NewChain, app: CurrentApp, actor: CurrentActor) -> ChainOut:
    return await app.db.write(chains.open_chain, actor, new.project)


@router.post("/lead/chains/{chain_id}/submit")
@allow(needs(Capability.LEAD_ASK))
async def submit_chain(chain_id: str, app: CurrentApp, actor: CurrentActor) -> ChainOut:
    return await app.db.write(chains.close_chain, actor, chain_id, submit=True)


@router.post("/lead/chains/{chain_id}/cancel")
@allow(needs(Capability.LEAD_ASK))
async def cancel_chain(chain_id: str, app: CurrentApp, actor: CurrentActor) -> ChainOut:
    return await app.db.write(chains.close_chain, actor, chain_id, submit=False)
