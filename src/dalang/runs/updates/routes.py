from dalang.core.access import ADMIN, ANY_TOKEN, allow
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.runs.updates import service
from dalang.runs.updates.schemas import UpdateRequest, UpdateStatus

router = Router(tags=["server"])


router.serve(
    "GET /update",
    service.show,
    name="get_update_status",
    access=ANY_TOKEN,
    description="The source is asked once in ten minutes, unless an admin wants it `fresh`.",
)


@router.post("/update", status_code=202)
@allow(ADMIN)
async def start_update(asked: UpdateRequest, app: CurrentApp, actor: CurrentActor) -> UpdateStatus:
    """End the server, install the newer version and start again. Runs go on.

    Without `confirm` it answers 409, with the number of live runs.
    """
    return await service.request(app, actor, asked)
