from typing import Annotated

from fastapi import Depends, Request

from dalang.core.access import ADMIN
from dalang.core.http import CurrentActor, CurrentApp, session_cookie
from dalang.core.routing import Router
from dalang.runs.push import service
from dalang.runs.push.schemas import NewSubscription, PushStatus

router = Router(prefix="/push", tags=["push"], access=ADMIN)


async def _cookie(request: Request, app: CurrentApp) -> str:
    return request.cookies.get(session_cookie(app, request), "")


Cookie = Annotated[str, Depends(_cookie)]


@router.get("")
async def get_push_status(app: CurrentApp, cookie: Cookie) -> PushStatus:
    return await service.push_status(app, cookie)


@router.put("", status_code=204)
async def subscribe_to_push(
    new: NewSubscription, app: CurrentApp, actor: CurrentActor, cookie: Cookie
) -> None:
    await service.subscribe(app, actor, cookie, new)


@router.delete("", status_code=204)
async def unsubscribe_from_push(app: CurrentApp, actor: CurrentActor, cookie: Cookie) -> None:
    await app.db.write(service.unsubscribe, actor, cookie)
