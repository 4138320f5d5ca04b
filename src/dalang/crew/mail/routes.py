from fastapi import Response

from dalang.core.access import RUN, allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router
from dalang.crew.mail import service
from dalang.crew.mail.schemas import Fetch, MailOut, NewMail, ThreadOut
from dalang.crew.names import Address

router = Router(prefix="/crew", tags=["crew"])


@router.post("/mail", status_code=201)
@allow(needs(Capability.RUNS_WRITE, Capability.CREW_WRITE) | RUN)
async def send_mail(
    new: NewMail, app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> MailOut:
    return await app.db.write(service.send_mail, actor, project, new)


@router.post("/inbox")
@allow(needs(Capability.CREW_READ, Capability.CREW_WRITE) | RUN)
async def check_inbox(
    fetch: Fetch, app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> list[MailOut]:
    """The caller's unread mail, which then counts as read."""
    return await app.db.write(service.check_inbox, actor, project, fetch.key)


@router.get("/threads")
@allow(needs(Capability.CREW_READ) | RUN)
async def list_threads(
    app: CurrentApp,
    actor: CurrentActor,
    paging: CurrentPaging,
    response: Response,
    project: str | None = None,
    involving: Address | None = None,
) -> list[ThreadOut]:
    """The one with the newest mail first."""
    page = await app.db.read(service.list_threads, actor, project, involving, paging)
    return listed(response, page)


@router.get("/threads/{mail_id}")
@allow(needs(Capability.CREW_READ) | RUN)
async def get_thread(
    mail_id: str,
    app: CurrentApp,
    actor: CurrentActor,
    paging: CurrentPaging,
    response: Response,
    project: str | None = None,
) -> list[MailOut]:
    """By the id of any of its mails. Oldest first."""
    return listed(response, await app.db.read(service.show_thread, actor, project, mail_id, paging))


@router.post("/threads/{mail_id}/read", status_code=204)
@allow(needs(Capability.CREW_WRITE) | RUN)
async def read_thread(
    mail_id: str, app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> None:
    await app.db.write(service.mark_read, actor, project, mail_id)
