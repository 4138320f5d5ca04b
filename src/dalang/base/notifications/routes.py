from fastapi import Response

from dalang.base.notifications import service
from dalang.base.notifications.schemas import MarkRead, NotificationOut
from dalang.core.access import by_method
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router

router = Router(
    prefix="/notifications",
    tags=["notifications"],
    access=by_method(Capability.TASKS_READ, Capability.TASKS_WRITE),
)


@router.get("")
async def list_notifications(
    app: CurrentApp,
    paging: CurrentPaging,
    response: Response,
    unread: bool = False,
) -> list[NotificationOut]:
    """Newest first."""
    return listed(response, await app.db.read(service.list_notifications, unread, paging))


@router.post("/read", status_code=204)
async def mark_notifications_read(which: MarkRead, app: CurrentApp, actor: CurrentActor) -> None:
    await app.db.write(service.mark_read, actor, which.ids)
