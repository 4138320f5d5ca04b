"""What a run's link script calls, over the home's Unix socket and with the run's token."""

from contextlib import suppress
from typing import Annotated

from fastapi import Header, Request, Response
from fastapi.responses import JSONResponse

from dalang.agents.hooks import RefuseTool
from dalang.core.access import RUN
from dalang.core.errors import Unavailable
from dalang.core.http import CurrentActor, CurrentApp, while_connected
from dalang.core.routing import BodyLimit, Router
from dalang.runs.runs import guards, hooks, mcp, set_aside, supervisor
from dalang.runs.runs.points import HookCall

router = Router(prefix="/run", tags=["inside a run"], access=RUN)
DeliveryId = Annotated[str, Header(alias="Dalang-Delivery", pattern=r"^[\w-]{1,64}$")]


@router.post("/hook")
@BodyLimit(hooks.LARGEST_CALL)
async def post_hook(
    request: Request, delivery_id: DeliveryId, app: CurrentApp, actor: CurrentActor
) -> Response:
    """The body is the hook's input as the CLI wrote it; the reply is what the hook prints."""
    run_id, payload = actor.require_run(), hooks.parse(await request.body())

    async def store() -> HookCall | None:
        try:
            return await hooks.receive(app, run_id, delivery_id, payload)
        except Unavailable:
            app.reconcilers.wake(supervisor.RECONCILER, run_id)  # it keeps trying, from the spool
            raise

    async def store_afterwards() -> None:
        with suppress(Unavailable):
            await store()
            if refusal:
                await app.db.write(guards.record_refusal, run_id, report, refusal)

    guarded = await guards.of_run(app, run_id)
    report = guarded.adapter.hooks.read(payload)
    if refusal := guarded.refusal(report):
        # The guard's reason may have just gone, as when the hook before this approved a plan.
        async with hooks.in_order(app, run_id):
            guards.forget(app, run_id)
        refusal = (await guards.of_run(app, run_id)).refusal(report)
    if refusal:
        app.spawn(store_afterwards())
        return JSONResponse(guarded.adapter.hooks.write(payload, RefuseTool(refusal)))
    if hooks.can_wait(app, run_id, delivery_id, report):
        app.spawn(store_afterwards())
        return Response(status_code=204)
    if call := await store():
        reply = await while_connected(request, hooks.respond(app, call))
    else:
        reply = set_aside.reply(report)
    printed = guarded.adapter.hooks.write(payload, reply) if reply else None
    return JSONResponse(printed) if printed else Response(status_code=204)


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
