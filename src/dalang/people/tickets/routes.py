from typing import Annotated

from fastapi import Query, Response
from fastapi.responses import FileResponse

from dalang.core.access import ADMIN, allow, by_method
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp, listed
from dalang.core.routing import Router
from dalang.people.tickets import attachments, desks, issues, triage, views
from dalang.people.tickets.schemas import (
    DeskChange,
    DeskOut,
    TicketAcceptance,
    TicketDetail,
    TicketDuplicate,
    TicketFilter,
    TicketOut,
    TicketReply,
)

router = Router(
    tags=["tickets"], access=by_method(Capability.TICKETS_READ, Capability.TICKETS_WRITE)
)


@router.get("/tickets")
async def list_tickets(
    wanted: Annotated[TicketFilter, Query()],
    app: CurrentApp,
    actor: CurrentActor,
    response: Response,
) -> list[TicketOut]:
    """Newest first."""
    return listed(response, await app.db.read(views.list_tickets, actor, wanted))


@router.get("/tickets/{ticket_id}")
async def get_ticket(ticket_id: str, app: CurrentApp, actor: CurrentActor) -> TicketDetail:
    return await app.db.read(views.show_ticket, actor, ticket_id)


@router.delete("/tickets/{ticket_id}")
async def delete_ticket(ticket_id: str, app: CurrentApp, actor: CurrentActor) -> TicketDetail:
    return await triage.delete(app, actor, ticket_id)


@router.get("/tickets/{ticket_id}/attachments/{attachment_id}", response_class=FileResponse)
async def get_ticket_attachment(
    ticket_id: str, attachment_id: str, app: CurrentApp, actor: CurrentActor
) -> FileResponse:
    """Always a download, with a policy under which nothing in it could run."""
    found = await app.db.read(attachments.find_attachment, actor, ticket_id, attachment_id)
    return FileResponse(
        found.path(app.home),
        media_type=attachments.media_type(found),
        filename=found.name,
        headers={"Content-Security-Policy": "default-src 'none'; sandbox"},
    )


@router.post("/tickets/{ticket_id}/accept")
async def accept_ticket(
    ticket_id: str, app: CurrentApp, actor: CurrentActor, how: TicketAcceptance | None = None
) -> TicketDetail:
    """Makes a task that waits for approval. Again gives the same, unless that was deleted."""
    return await app.db.write(triage.accept, actor, ticket_id, how or TicketAcceptance())


@router.post("/tickets/{ticket_id}/reject")
async def reject_ticket(
    ticket_id: str, app: CurrentApp, actor: CurrentActor, how: TicketReply | None = None
) -> TicketDetail:
    """This and the next two cancel its task, if that has not started."""
    return await app.db.write(triage.reject, actor, ticket_id, how or TicketReply())


@router.post("/tickets/{ticket_id}/duplicate")
async def mark_ticket_duplicate(
    ticket_id: str, how: TicketDuplicate, app: CurrentApp, actor: CurrentActor
) -> TicketDetail:
    return await app.db.write(triage.mark_duplicate, actor, ticket_id, how.of)


@router.post("/tickets/{ticket_id}/reopen")
async def reopen_ticket(ticket_id: str, app: CurrentApp, actor: CurrentActor) -> TicketDetail:
    return await app.db.write(triage.reopen, actor, ticket_id)


@router.put("/tickets/{ticket_id}/reply")
async def reply_to_ticket(
    ticket_id: str, how: TicketReply, app: CurrentApp, actor: CurrentActor
) -> TicketDetail:
    return await app.db.write(triage.set_reply, actor, ticket_id, how)


@router.get("/desks")
async def list_desks(app: CurrentApp, actor: CurrentActor) -> list[DeskOut]:
    """Where each project takes tickets from."""
    return await desks.list_desks(app, actor)


@router.patch("/desks/{project_id}")
@allow(ADMIN)
async def change_desk(
    project_id: str, change: DeskChange, app: CurrentApp, actor: CurrentActor
) -> DeskOut:
    return await desks.change_desk(app, actor, project_id, change)


@router.post("/desks/{project_id}/refresh")
async def refresh_desk(project_id: str, app: CurrentApp, actor: CurrentActor) -> DeskOut:
    """Asks GitHub for the issues now."""
    return await issues.refresh(app, actor, project_id)
