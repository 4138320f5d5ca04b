from fastapi import Request
from pydantic import ValidationError
from starlette.datastructures import UploadFile

from dalang.core.access import PUBLIC
from dalang.core.errors import InvalidInput
from dalang.core.http import CurrentApp, address_of, while_connected
from dalang.core.routing import BodyLimit, PublicPage, Router
from dalang.core.validation import InvalidFields
from dalang.people.tickets import attachments, help_center
from dalang.people.tickets.attachments import MOST_FILES, Upload
from dalang.people.tickets.desks import PAGE_PATH
from dalang.people.tickets.schemas import (
    NewTicket,
    StatusRequest,
    TicketReceipt,
    TicketStatus,
)

_PAGE = PublicPage(PAGE_PATH, "help.html")

router = Router(tags=["help center"], prefix="/help", access=PUBLIC, origin="public", page=_PAGE)

LARGEST_FIELD = 64 * 1024
_FORM_TYPES = ("multipart/form-data", "application/x-www-form-urlencoded")
_FORM = {
    "type": "object",
    "properties": {name: {"type": "string"} for name in NewTicket.model_fields}
    | {"files": {"type": "array", "items": {"type": "string", "format": "binary"}}},
}


@router.post("/status")
async def get_ticket_status(
    asked: StatusRequest, request: Request, app: CurrentApp
) -> TicketStatus:
    """A POST, so that the secret is in no URL."""
    return await while_connected(request, help_center.follow(app, asked, address_of(request)))


router.serve("GET /projects/{project_id}", help_center.describe, name="get_help_center")


@router.post(
    "/projects/{project_id}/tickets",
    status_code=201,
    openapi_extra={"requestBody": {"content": {_FORM_TYPES[0]: {"schema": _FORM}}}},
)
@BodyLimit(attachments.MOST_BYTES + 2 * LARGEST_FIELD, attachments.SMALLER)
async def send_ticket(project_id: str, request: Request, app: CurrentApp) -> TicketReceipt:
    await help_center.admit(app, project_id, address_of(request))
    if not request.headers.get("content-type", "").lower().startswith(_FORM_TYPES):
        raise InvalidInput("Send the ticket as form data, with any files in a field called files.")
    async with request.form(
        max_files=MOST_FILES, max_fields=10, max_part_size=LARGEST_FIELD
    ) as form:
        fields, uploads = dict[str, object](), []
        for name, value in form.multi_items():
            if name == "files" and isinstance(value, UploadFile):
                uploads.append(Upload(value.filename or "", await value.read()))
            else:
                fields[name] = value
    try:
        new = NewTicket.model_validate(fields)
    except ValidationError as error:
        located = [each | {"loc": ("body", *each["loc"])} for each in error.errors()]
        raise InvalidFields(located) from None
    return await help_center.submit(app, project_id, new, uploads)
