from fastapi import Response

from dalang.core.access import ADMIN
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router
from dalang.people.portal import managing
from dalang.people.portal.models import DraftState
from dalang.people.portal.schemas import (
    DraftAcceptance,
    NewPortalGrant,
    PortalChat,
    PortalChatRow,
    PortalDocument,
    PortalProject,
    PortalStatus,
    PortalTermsChange,
)

router = Router(prefix="/portal/admin", tags=["clients"], access=ADMIN)


@router.get("/status")
async def get_client_portal_status(app: CurrentApp, actor: CurrentActor) -> PortalStatus:
    return await managing.show_status(app, actor)


@router.get("/projects")
async def list_portal_projects(app: CurrentApp, actor: CurrentActor) -> list[PortalProject]:
    """Every project, with its clients, terms and quotas."""
    return await app.db.read(managing.list_projects, actor)


@router.patch("/projects/{project_id}")
async def change_portal_terms(
    project_id: str, change: PortalTermsChange, app: CurrentApp, actor: CurrentActor
) -> PortalProject:
    return await managing.change_terms(app, actor, project_id, change)


@router.get("/projects/{project_id}/documents")
async def list_portal_documents(
    project_id: str, app: CurrentApp, actor: CurrentActor
) -> list[PortalDocument]:
    """Exactly what a chat about this project can read."""
    return await managing.list_documents(app, actor, project_id)


@router.post("/projects/{project_id}/grants")
async def add_portal_grant(
    project_id: str, new: NewPortalGrant, app: CurrentApp, actor: CurrentActor
) -> PortalProject:
    return await app.db.write(managing.grant, actor, project_id, new.user)


@router.delete("/projects/{project_id}/grants/{email}")
async def revoke_portal_grant(
    project_id: str, email: str, app: CurrentApp, actor: CurrentActor
) -> PortalProject:
    return await app.db.write(managing.revoke, actor, project_id, email)


@router.get("/chats")
async def list_portal_chats(
    app: CurrentApp,
    actor: CurrentActor,
    paging: CurrentPaging,
    response: Response,
    project: str | None = None,
    draft: DraftState | None = None,
) -> list[PortalChatRow]:
    """Newest first. With `draft`, only brainstorms whose draft is in that state."""
    return listed(response, await app.db.read(managing.list_chats, actor, project, draft, paging))


@router.get("/chats/{chat_id}")
async def get_portal_chat(chat_id: str, app: CurrentApp, actor: CurrentActor) -> PortalChat:
    """With the replies that were withheld, and why."""
    return await app.db.read(managing.show_chat, actor, chat_id)


@router.post("/chats/{chat_id}/accept")
async def accept_portal_draft(
    chat_id: str, how: DraftAcceptance, app: CurrentApp, actor: CurrentActor
) -> PortalChat:
    """Make a PRD job of its draft. The job waits for approval."""
    return await app.db.write(managing.accept_draft, actor, chat_id, how)


@router.post("/chats/{chat_id}/decline")
async def decline_portal_draft(chat_id: str, app: CurrentApp, actor: CurrentActor) -> PortalChat:
    return await app.db.write(managing.decline_draft, actor, chat_id)
