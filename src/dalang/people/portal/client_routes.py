"""All that a client can call, beside signing in and out. Both origins serve it."""

from fastapi import Response, WebSocket

from dalang.core.access import CLIENT
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed, send_while_connected
from dalang.core.routing import PublicPage, Router
from dalang.people.portal import chats, grants, showing, signals
from dalang.people.portal.managing import PAGE_PATH
from dalang.people.portal.schemas import (
    ClientChat,
    ClientChatRow,
    ClientProject,
    ClientRelease,
    ClientWork,
    NewPortalChat,
    NewPortalMessage,
)

_PAGE = PublicPage(PAGE_PATH, "portal.html")

router = Router(prefix="/portal", tags=["client portal"], access=CLIENT, origin="both", page=_PAGE)


@router.get("/projects")
async def list_client_projects(app: CurrentApp, actor: CurrentActor) -> list[ClientProject]:
    return await app.db.read(showing.list_projects, actor)


@router.get("/projects/{project_id}")
async def get_client_project(
    project_id: str, app: CurrentApp, actor: CurrentActor
) -> ClientProject:
    return await app.db.read(showing.show_project, actor, project_id)


@router.get("/projects/{project_id}/progress")
async def list_client_progress(
    project_id: str, app: CurrentApp, actor: CurrentActor, paging: CurrentPaging, response: Response
) -> list[ClientWork]:
    return listed(response, await app.db.read(showing.list_work, actor, project_id, paging))


@router.get("/projects/{project_id}/changelog")
async def list_client_changelog(
    project_id: str, app: CurrentApp, actor: CurrentActor, paging: CurrentPaging, response: Response
) -> list[ClientRelease]:
    return listed(response, await app.db.read(showing.list_releases, actor, project_id, paging))


@router.get("/projects/{project_id}/chats")
async def list_client_chats(
    project_id: str, app: CurrentApp, actor: CurrentActor, paging: CurrentPaging, response: Response
) -> list[ClientChatRow]:
    """The caller's own, newest first."""
    return listed(response, await app.db.read(chats.list_chats, actor, project_id, paging))


@router.post("/projects/{project_id}/chats", status_code=202)
async def start_client_chat(
    project_id: str, new: NewPortalChat, app: CurrentApp, actor: CurrentActor
) -> ClientChat:
    """It counts against the month's quota. Its exchange is `waiting` until the reply is there."""
    return await chats.start_chat(app, actor, project_id, new)


@router.get("/chats/{chat_id}")
async def get_client_chat(chat_id: str, app: CurrentApp, actor: CurrentActor) -> ClientChat:
    return await app.db.read(chats.show_chat, actor, chat_id)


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
