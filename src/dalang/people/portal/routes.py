from fastapi import Response

from dalang.core.access import ADMIN
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router
from dalang.people.portal import administration
from dalang.people.portal.models import DraftState
from dalang.people.portal.schemas import (
    NewPortalGrant,
    PortalChatRow,
    PortalProject,
)

router = Router(prefix="/portal/admin", tags=["clients"], access=ADMIN)


router.serve("GET /status", administration.show_status, name="get_client_portal_status")
router.serve(
    "GET /projects",
    administration.list_projects,
    name="list_portal_projects",
    description="Every project, with its clients, terms and quotas.",
)
router.serve(
    "PATCH /projects/{project_id}", administration.change_terms, name="change_portal_terms"
)
router.serve(
    "GET /projects/{project_id}/documents",
    administration.list_documents,
    name="list_portal_documents",
    description="Exactly what a chat about this project can read.",
)


@router.post("/projects/{project_id}/grants")
async def add_portal_grant(
    project_id: str, new: NewPortalGrant, app: CurrentApp, actor: CurrentActor
) -> PortalProject:
    return await app.db.write(administration.grant, actor, project_id, new.user)


router.serve(
    "DELETE /projects/{project_id}/grants/{email}",
    administration.revoke,
    name="revoke_portal_grant",
)


@router.get("/chats")
async def list_portal_chats(
    app: CurrentApp,
    paging: CurrentPaging,
    response: Response,
    project: str | None = None,
    draft: DraftState | None = None,
) -> list[PortalChatRow]:
    """Newest first. With `draft`, only brainstorms whose draft is in that state."""
    return listed(response, await app.db.read(administration.list_chats, project, draft, paging))


router.serve(
    "GET /chats/{chat_id}",
    administration.show_chat,
    name="get_portal_chat",
    description="With the replies that were withheld, and why.",
)
router.serve(
    "POST /chats/{chat_id}/accept",
    administration.accept_draft,
    name="accept_portal_draft",
    description="Make a PRD job of its draft. The job waits for approval.",
)
router.serve(
    "POST /chats/{chat_id}/decline", administration.decline_draft, name="decline_portal_draft"
)
