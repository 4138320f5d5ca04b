"""A ticket's files. Only kinds that a browser does not run are taken, and known by content."""

import asyncio
import re
from pathlib import Path
from typing import NamedTuple

from dalang.base.prompts.api import fenced, visible
from dalang.core.app import App
from dalang.core.errors import InvalidInput, NotFound, TooLarge
from dalang.core.home import Home, write_private
from dalang.core.tables import find, new_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.people.tickets.models import Attachment
from dalang.people.tickets.views import get_ticket, ticket_of_task
from dalang.runs.runs.api import Continuity, LaunchPlan, attachments_folder
from dalang.work.images.api import image_format
from dalang.work.tasks.api import Task

MOST_FILES, MOST_BYTES = 5, 10 * 2**20
SMALLER = "Send fewer or smaller files."
FORMAT_OF = {
    **{name: name for name in ("png", "jpeg", "gif", "webp", "pdf", "txt")},
    "jpg": "jpeg",
    "log": "txt",
}
_MEDIA_TYPES = {"pdf": "application/pdf", "txt": "text/plain; charset=utf-8"}
_LONGEST_NAME = 100


class Upload(NamedTuple):
    name: str
    content: bytes


def media_type(attachment: Attachment) -> str:
    return _MEDIA_TYPES.get(attachment.format, f"image/{attachment.format}")


def store(home: Home, uploads: list[Upload]) -> list[Attachment]:
    """All or none. The caller gives the rows a ticket, or discards them."""
    if sum(len(upload.content) for upload in uploads) > MOST_BYTES:
        raise TooLarge(f"The files are too large: the limit is 10 MiB in all. {SMALLER}")
    rows = [_checked(upload) for upload in uploads]
    try:
        for row, upload in zip(rows, uploads, strict=True):
            row.path(home).parent.mkdir(mode=0o700, exist_ok=True)
            write_private(row.path(home), upload.content)
    except OSError:
        discard([row.path(home) for row in rows])
        raise
    return rows


def discard(paths: list[Path]) -> None:
    for path in paths:
        path.unlink(missing_ok=True)


def _checked(upload: Upload) -> Attachment:
    plain = " ".join(re.split(r"[/\\]", visible(upload.name))[-1].split())
    stem, dot, extension = plain.rpartition(".")
    if not dot or (named := FORMAT_OF.get(extension.lower())) is None:
        raise InvalidInput(
            f"{plain[:_LONGEST_NAME]!r} cannot be attached. Send PNG, JPEG, GIF, WebP, PDF, or "
            "text as .txt or .log.",
            code="unsupported_file",
        )
    name = f"{stem[: _LONGEST_NAME - len(extension) - 1]}.{extension}"
    if not _holds(named, upload.content):
        what = "UTF-8 text" if named == "txt" else f"a {named.upper()} file"
        raise InvalidInput(f"{name!r} is not {what}, as its name says.", code="unsupported_file")
    return Attachment(id=new_id(), name=name, format=named, size=len(upload.content))


def _holds(named: str, content: bytes) -> bool:
    if named == "pdf":
        return content.startswith(b"%PDF-")
    if named != "txt":
        return image_format(content) == named
    try:
        return "\0" not in content.decode()
    except UnicodeDecodeError:
        return False


def find_attachment(uow: UnitOfWork, ticket: str, attachment_id: str) -> Attachment:
    own = Attachment.ticket_id == get_ticket(uow, ticket).id
    attachment = find(uow.session, Attachment, attachment_id, own)
    if not (path := attachment.path(uow.home)).is_file():
        raise NotFound(f"The file of attachment {attachment.id} is gone from {path.parent}.")
    return attachment


async def brief(app: App, launch: LaunchPlan) -> None:
    """The agent gets copies under names of ours, and a text file's words inside markers."""
    if launch.run.task_id is None or launch.continuity is Continuity.CONVERSATION:
        return
    if not (files := await app.db.read(_of_task, launch.run.task_id)):
        return
    folder = attachments_folder(app, launch.run)
    copies = [await asyncio.to_thread(_copy, each.path(app.home), folder) for each in files]
    launch.prompt.append(launch.prompts.render("tickets/attachments", paths=list(map(str, copies))))


def _of_task(uow: UnitOfWork, task_id: str) -> list[Attachment]:
    ticket = ticket_of_task(uow, uow.session.get_one(Task, task_id).attempt_of or task_id)
    return [each for each in ticket.attachments if each.path(uow.home).is_file()] if ticket else []


def _copy(source: Path, folder: Path) -> Path:
    content = source.read_bytes()
    is_text = source.suffix == ".txt"
    write_private(folder / source.name, fenced(visible(content.decode())) if is_text else content)
    return folder / source.name
