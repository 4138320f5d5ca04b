from dalang.core.access import RUN, allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.runs.messages import follow_ups, service
from dalang.runs.messages.schemas import MessageOut, NewMessage

router = Router(prefix="/runs/{run_id}/messages", tags=["messages"])


@router.post("", status_code=202)
@allow(needs(Capability.RUNS_WRITE))
async def send_message(
    run_id: str, new: NewMessage, app: CurrentApp, actor: CurrentActor
) -> MessageOut:
    """Replies once it is stored. `message.changed` events tell how its delivery goes.

    A task that is finished, landed, cancelled or stopped goes on from it.
    """
    return await follow_ups.post_message(app, actor, run_id, new.text)


router.serve(
    "GET",
    service.list_messages,
    access=needs(Capability.RUNS_READ) | RUN,
    description="Newest first.",
)
router.serve(
    "GET /{message_id}",
    service.show_message,
    name="get_message",
    access=needs(Capability.RUNS_READ) | RUN,
)
router.serve(
    "POST /{message_id}/send-now",
    service.send_now,
    name="send_message_now",
    access=needs(Capability.RUNS_WRITE),
    description="Sets a person's draft aside. An open question's dialog still holds the message.",
)
router.serve(
    "POST /{message_id}/cancel", service.cancel_message, access=needs(Capability.RUNS_WRITE)
)
