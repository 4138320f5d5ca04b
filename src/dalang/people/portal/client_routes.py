"""All that a client can call, beside signing in and out. Both origins serve it."""

from fastapi import WebSocket

from dalang.core.access import CLIENT
from dalang.core.http import CurrentActor, CurrentApp, send_while_connected
from dalang.core.routing import PublicPage, Router
from dalang.people.portal import chats, client_view, grants, signals
from dalang.people.portal.administration import PAGE_PATH
from dalang.people.portal.schemas import (
    ClientChat,
    NewPortalMessage,
)

_PAGE = PublicPage(PAGE_PATH, "portal.html")

router = Router(prefix="/portal", tags=["client portal"], access=CLIENT, origin="both", page=_PAGE)


router.serve("GET /projects", client_view.list_projects, name="list_client_projects")
router.serve("GET /projects/{project_id}", client_view.show_project, name="get_client_project")
router.serve(
    "GET /projects/{project_id}/progress", client_view.list_work, name="list_client_progress"
)
router.serve(
    "GET /projects/{project_id}/changelog", client_view.list_releases, name="list_client_changelog"
)
router.serve(
    "GET /projects/{project_id}/chats",
    chats.list_chats,
    name="list_client_chats",
    description="The caller's own, newest first.",
)
router.serve(
    "POST /projects/{project_id}/chats",
    chats.start_chat,
    name="start_client_chat",
    status_code=202,
    description="It counts against the month's quota. Its exchange is `waiting` until the reply "
    "is there.",
)
router.serve("GET /chats/{chat_id}", chats.show_chat, name="get_client_chat")


@router.post("/chats/{chat_id}/messages", status_code=202)
async def send_client_message(
    chat_id: str, message: NewPortalMessage, app: CurrentApp, actor: CurrentActor
) -> ClientChat:
    return await chats.continue_chat(app, actor, chat_id, message.text)


@router.post("/chats/{chat_id}/draft", status_code=202)
async def request_client_draft(chat_id: str, app: CurrentApp, actor: CurrentActor) -> ClientChat:
    """End a brainstorm: it is written up as a draft PRD, which goes to the team."""
    return await chats.continue_chat(app, actor, chat_id, None)


@router.websocket("/events")
async def follow_client_changes(socket: WebSocket, app: CurrentApp, actor: CurrentActor) -> None:
    """Sends `{"changed": "projects" | "progress" | "changelog" | "chats"}`, from now on."""
    grants.require_client(actor)
    changes = signals.follow(app, actor, app.events.last_id)
    await send_while_connected(socket, (change.model_dump_json() async for change in changes))
