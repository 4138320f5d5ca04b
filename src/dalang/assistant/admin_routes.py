"""The control room's side. `user` is an id or an email."""

from dalang.assistant import chat, daily, service
from dalang.assistant.schemas import (
    AssistantOut,
    GatewayOut,
    Provisioned,
    Provisioning,
    TurnAccepted,
)
from dalang.core.access import ADMIN
from dalang.core.http import CurrentActor, CurrentApp, public_base_url
from dalang.core.routing import Router

router = Router(tags=["assistant"], access=ADMIN)


@router.get("/assistant-gateway")
async def get_assistant_gateway(app: CurrentApp) -> GatewayOut:
    """The end users' address, and the prompts that are in force."""
    return await app.db.read(service.gateway, public_base_url(app))


router.serve("GET /assistants", service.list_assistants)


@router.post("/assistants", status_code=201)
async def provision_assistant(
    new: Provisioning, app: CurrentApp, actor: CurrentActor
) -> Provisioned:
    return await service.provision(app, actor, new, public_base_url(app))


router.serve("PATCH /assistants/{user}", service.change, name="change_assistant")


@router.delete("/assistants/{user}")
async def remove_assistant(user: str, app: CurrentApp, actor: CurrentActor) -> AssistantOut:
    removed = await app.db.write(service.remove, actor, user)
    await chat.stop(app, removed.user_id)
    return removed


router.serve("POST /assistants/{user}/check", service.check, name="check_assistant")


@router.post("/assistants/{user}/daily-run", status_code=202)
async def start_daily_run(user: str, app: CurrentApp, actor: CurrentActor) -> TurnAccepted:
    """Today's run, now."""
    user_id = (await app.db.read(service.named, actor, user)).user_id
    run_id = await chat.submit(app, user_id, lambda uow: daily.begin_now(uow, user_id))
    return TurnAccepted(run_id=run_id)
