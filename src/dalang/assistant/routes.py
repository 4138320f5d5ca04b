"""The end user's routes. Their paths and shapes are a contract with existing clients."""

from fastapi import Request
from fastapi.responses import FileResponse
from starlette.datastructures import UploadFile

from dalang.assistant import chat, keys, service, turns, uploads
from dalang.assistant.callers import EndUser
from dalang.assistant.envelope import GatewayRouter
from dalang.assistant.schemas import (
    ChatMessage,
    Conversation,
    EndUserOut,
    Ok,
    RealtimeToken,
    Screen,
    TurnAccepted,
    Uploaded,
)
from dalang.core.access import PUBLIC, USER, allow
from dalang.core.errors import InvalidInput
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import BodyLimit, PublicPage

_MULTIPART_OVERHEAD = 64 * 1024
# Each user's screen is on a host of its own, and the page is served before we know whose.
_PAGE = PublicPage(service.PAGE_PATH, "assistant.html", "connect-src 'self' ws: wss:")

router = GatewayRouter(tags=["assistant"], prefix="/v1", access=USER, origin="both", page=_PAGE)

_ONE_FILE = {"type": "object", "properties": {"file": {"type": "string", "format": "binary"}}}


@router.get("/me")
async def get_end_user(app: CurrentApp, user_id: EndUser) -> EndUserOut:
    return await app.db.read(service.end_user, user_id)


@router.get("/chat")
async def get_chat(app: CurrentApp, user_id: EndUser) -> Conversation:
    return await chat.conversation(app, user_id)


@router.post("/chat", status_code=202)
async def send_chat_message(said: ChatMessage, app: CurrentApp, user_id: EndUser) -> TurnAccepted:
    """The answer arrives on the user's channel."""
    run_id = await chat.submit(
        app, user_id, lambda uow: turns.accept_message(uow, user_id, said.message)
    )
    return TurnAccepted(run_id=run_id)


@router.post("/chat/stop")
async def stop_chat(app: CurrentApp, user_id: EndUser) -> Ok:
    await chat.stop(app, user_id)
    return Ok()


@router.post("/chat/session")
async def start_chat_session(app: CurrentApp, user_id: EndUser) -> Ok:
    await app.db.write(turns.start_session, user_id)
    return Ok()


@router.get("/realtime/token")
async def get_realtime_token(
    app: CurrentApp, actor: CurrentActor, _user_id: EndUser
) -> RealtimeToken:
    return RealtimeToken(token=keys.realtime_token(app, actor))


@router.get("/realtime/vnc")
async def get_remote_screen(app: CurrentApp, user_id: EndUser) -> Screen:
    return await app.db.read(keys.screen, user_id)


@router.post(
    "/upload",
    openapi_extra={"requestBody": {"content": {"multipart/form-data": {"schema": _ONE_FILE}}}},
)
@BodyLimit(uploads.LARGEST_FILE + _MULTIPART_OVERHEAD, uploads.SMALLER)
async def upload_file(request: Request, app: CurrentApp, user_id: EndUser) -> Uploaded:
    async with request.form(max_files=1, max_fields=20) as form:
        if not isinstance(file := form.get("file"), UploadFile):
            raise InvalidInput("Send the file as multipart form data, in a field called file.")
        return await uploads.store(app, user_id, file.filename or "", await file.read())


@router.get("/files/{name:path}", response_class=FileResponse)
@allow(PUBLIC)
async def get_uploaded_file(name: str, app: CurrentApp) -> FileResponse:
    """Needs no login, since the user's machine fetches it."""
    path, media_type = await app.db.read(uploads.find, name)
    return FileResponse(
        path,
        media_type=media_type,
        filename=name,
        content_disposition_type="inline",
        # The usual policy would keep a browser's PDF viewer from loading.
        headers={"Content-Security-Policy": "script-src 'none'"},
    )
