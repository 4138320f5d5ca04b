from fastapi.responses import FileResponse

from dalang.core.access import ADMIN, by_method
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.people.tickets import attachments, desks, issues, triage, views
from dalang.people.tickets.schemas import (
    DeskOut,
    TicketAcceptance,
    TicketDetail,
    TicketDuplicate,
    TicketReply,
)

router = Router(
    tags=["tickets"], access=by_method(Capability.TICKETS_READ, Capability.TICKETS_WRITE)
)


router.serve("GET /tickets", views.list_tickets, description="Newest first.")
router.serve("GET /tickets/{ticket_id}", views.show_ticket, name="get_ticket")
router.serve("DELETE /tickets/{ticket_id}", triage.delete, name="delete_ticket")


@router.get("/tickets/{ticket_id}/attachments/{attachment_id}", response_class=FileResponse)
async def get_ticket_attachment(
    ticket_id: str, attachment_id: str, app: CurrentApp
) -> FileResponse:
    """Always a download, with a policy under which nothing in it could run."""
    found = await app.db.read(attachments.find_attachment, ticket_id, attachment_id)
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


router.serve("POST /tickets/{ticket_id}/reopen", triage.reopen, name="reopen_ticket")
router.serve("PUT /tickets/{ticket_id}/reply", triage.set_reply, name="reply_to_ticket")
router.serve("GET /desks", desks.list_desks, description="Where each project takes tickets from.")
router.serve("PATCH /desks/{project_id}", desks.change_desk, access=ADMIN)


@router.post("/desks/{project_id}/refresh")
async def refresh_desk(project_id: str, app: CurrentApp) -> DeskOut:
    """Asks GitHub for the issues now."""
    return await issues.refresh(app, project_id)
