from fastapi import Response

from dalang.core.access import RUN, allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router
from dalang.runs.messages import service
from dalang.runs.messages.schemas import MessageOut, NewMessage

router = Router(prefix="/runs/{run_id}/messages", tags=["messages"])


@router.post("", status_code=202)
@allow(needs(Capability.RUNS_WRITE))
async def send_message(
    run_id: str, new: NewMessage, app: CurrentApp, actor: CurrentActor
) -> MessageOut:
    """Replies once it is stored. `message.changed` events tell how its delivery goes."""
    return await app.db.write(service.send_message, actor, run_id, new.text)


@router.get("")
@allow(needs(Capability.RUNS_READ) | RUN)
async def list_messages(
    run_id: str, app: CurrentApp, actor: CurrentActor, paging: CurrentPaging, response: Response
) -> list[MessageOut]:
    """Newest first."""
    return listed(response, await app.db.read(service.list_messages, actor, run_id, paging))


@router.get("/{message_id}")
@allow(needs(Capability.RUNS_READ) | RUN)
async def get_message(
    run_id: str, message_id: str, app: CurrentApp, actor: CurrentActor
) -> MessageOut:
    return await app.db.read(service.show_message, actor, run_id, message_id)


@router.post("/{message_id}/send-now")
@allow(needs(Capability.RUNS_WRITE))
async def send_message_now(
    run_id: str, message_id: str, app: CurrentApp, actor: CurrentActor
) -> MessageOut:
    """Sets a person's draft aside. An open question's dialog still holds the message."""
    return await app.db.write(service.send_now, actor, run_id, message_id)


@router.post("/{message_id}/cancel")
@allow(needs(Capability.RUNS_WRITE))
async def cancel_message(
    run_id: str, message_id: str, app: CurrentApp, actor: CurrentActor
) -> MessageOut:
    return await app.db.write(service.cancel_message, actor, run_id, message_id)
