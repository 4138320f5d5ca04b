"""What a run's link script calls, over the home's Unix socket and with the run's token."""

from typing import Annotated

from fastapi import Header, Request, Response
from fastapi.responses import JSONResponse

from dalang.core.errors import Unavailable
from dalang.core.http import CurrentActor, CurrentApp, while_connected
from dalang.core.routing import Router
from dalang.features.runs import hooks, mcp, supervisor

router = Router(prefix="/run", tags=["inside a run"])
DeliveryId = Annotated[str, Header(alias="Dalang-Delivery", pattern=r"^[\w-]{1,64}$")]


@router.post("/hook")
async def post_hook(
    request: Request, delivery_id: DeliveryId, app: CurrentApp, actor: CurrentActor
) -> Response:
    """The body is the hook's input as the CLI wrote it; the reply is what the hook prints."""
    run_id = actor.require_run()
    try:
        call = await hooks.receive(app, run_id, delivery_id, await request.body())
    except Unavailable:
        app.reconcilers.wake(supervisor.RECONCILER, run_id)  # it keeps trying, from the spool
        raise
    reply = await while_connected(request, hooks.respond(app, call))
    return JSONResponse(reply) if reply else Response(status_code=204)


@router.post("/mcp")
async def post_mcp(
    message: mcp.RpcMessage,
    request: Request,
    delivery_id: DeliveryId,
    app: CurrentApp,
    actor: CurrentActor,
) -> Response:
    reply = await while_connected(request, mcp.answer(app, actor, message, delivery_id))
    return JSONResponse(reply) if reply else Response(status_code=202)
