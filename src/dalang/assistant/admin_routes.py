"""The control room's side. `user` is an id or an email."""

from fastapi import Response

from dalang.assistant import chat, daily, service
from dalang.assistant.schemas import (
    AssistantChange,
    AssistantOut,
    GatewayOut,
    MachineCheck,
    Provisioned,
    Provisioning,
    TurnAccepted,
)
from dalang.core.access import ADMIN
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed, public_base_url
from dalang.core.routing import Router

router = Router(tags=["assistant"], access=ADMIN)


@router.get("/assistant-gateway")
async def get_assistant_gateway(app: CurrentApp, actor: CurrentActor) -> GatewayOut:
    """The end users' address, and the prompts that are in force."""
    return await app.db.read(service.gateway, actor, public_base_url(app))


@router.get("/assistants")
async def list_assistants(
    app: CurrentApp, actor: CurrentActor, paging: CurrentPaging, response: Response
) -> list[AssistantOut]:
    return listed(response, await app.db.read(service.list_assistants, actor, paging))


@router.post("/assistants", status_code=201)
async def provision_assistant(
    new: Provisioning, app: CurrentApp, actor: CurrentActor
) -> Provisioned:
    return await service.provision(app, actor, new, public_base_url(app))


@router.patch("/assistants/{user}")
async def change_assistant(
    user: str, wanted: AssistantChange, app: CurrentApp, actor: CurrentActor
) -> AssistantOut:
    return await app.db.write(service.change, actor, user, wanted)


@router.delete("/assistants/{user}")
async def remove_assistant(user: str, app: CurrentApp, actor: CurrentActor) -> AssistantOut:
    removed = await app.db.write(service.remove, actor, user)
    await chat.stop(app, removed.user_id)
    return removed


@router.post("/assistants/{user}/check")
async def check_assistant(user: str, app: CurrentApp, actor: CurrentActor) -> MachineCheck:
    return await service.check(app, actor, user)


@router.post("/assistants/{user}/daily-run", status_code=202)
async def start_daily_run(user: str, app: CurrentApp, actor: CurrentActor) -> TurnAccepted:
    """Today's run, now."""
    user_id = (await app.db.read(service.named, actor, user)).user_id
    run_id = await chat.submit(app, user_id, lambda uow: daily.begin_now(uow, user_id))
    return TurnAccepted(run_id=run_id)
