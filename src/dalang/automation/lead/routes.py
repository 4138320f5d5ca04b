from fastapi import Request

from dalang.automation.lead import asks, chains, overrides, pulse, switches, trail
from dalang.automation.lead.schemas import (
    Advice,
    ChainOut,
    DecisionOut,
    LeadAsk,
    LeadQuestion,
    NewChain,
)
from dalang.core.access import RUN, allow, by_method, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp, while_connected
from dalang.core.routing import Router

router = Router(tags=["lead"], access=by_method(Capability.LEAD_READ, Capability.LEAD_WRITE))


router.serve(
    "GET /lead",
    switches.show_status,
    name="get_lead",
    description="To pause it, set `lead.paused`.",
)
router.serve("PUT /projects/{project_id}/lead", switches.change_opt_in, name="put_lead_opt_in")


@router.post("/projects/{project_id}/lead/pulse")
@allow(needs(Capability.LEAD_READ, Capability.LEAD_ASK, Capability.RUNS_SPAWN))
async def pulse_lead(project_id: str, request: Request, app: CurrentApp) -> list[DecisionOut]:
    """Take the pulse now, and wait for its decisions."""
    return await while_connected(request, pulse.pulse_now(app, project_id))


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


router.serve("GET /lead/decisions", trail.list_decisions, description="The trail, newest first.")
router.serve("GET /lead/decisions/{decision_id}", trail.show_decision, name="get_decision")
router.serve(
    "POST /lead/decisions/{decision_id}/override",
    overrides.override,
    name="override_decision",
    access=needs(Capability.RUNS_WRITE, Capability.LEAD_READ, Capability.LEAD_WRITE),
)
router.serve(
    "GET /lead/chains",
    chains.list_chains,
    description="Those that are open or have several steps, newest first.",
)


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
