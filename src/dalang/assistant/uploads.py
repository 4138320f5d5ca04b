"""Files for the agent. The machine fetches one with no login, so its name is its only secret."""

import asyncio
import re
import secrets
import unicodedata
import zipfile
from datetime import timedelta
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from dalang.assistant.callers import is_barred, require_member
from dalang.assistant.models import Upload
from dalang.assistant.schemas import Uploaded
from dalang.assistant.settings import AssistantSettings
from dalang.base.accounts.api import UserRemoved
from dalang.core.app import App
from dalang.core.errors import InvalidInput, NotFound, TooLarge, TooManyRequests
from dalang.core.home import Home, write_private
from dalang.core.http import public_base_url
from dalang.core.settings import Settings
from dalang.core.unit_of_work import UnitOfWork

LARGEST_FILE = 10 * 1024 * 1024
MOST_A_DAY = 100
SMALLER = "Choose a smaller file."
_LONGEST_NAME = 100
_STORED_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,200}")


class _Kind(NamedTuple):
    media_type: str
    signature: bytes


_KINDS = {
    "pdf": _Kind("application/pdf", b"%PDF-"),
    "doc": _Kind("application/msword", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"),
    "docx": _Kind(
        "application/vnd.openxmlformats-officedocument.wordprocessingml.document", b"PK\x03\x04"
    ),
    "jpg": _Kind("image/jpeg", b"\xff\xd8\xff"),
    "jpeg": _Kind("image/jpeg", b"\xff\xd8\xff"),
    "png": _Kind("image/png", b"\x89PNG\r\n\x1a\n"),
}


class UnsupportedFile(InvalidInput):
    code = "unsupported_file"


def _folder(home: Home, settings: Settings) -> Path:
    return home.root / Path(settings.of(AssistantSettings).upload_dir or "uploads").expanduser()


def _holds(extension: str, content: bytes) -> bool:
    signature = _KINDS[extension].signature
    if extension == "pdf":  # readers allow bytes before its header
        return signature in content[:1024]
    if extension != "docx":
        return content.startswith(signature)
    try:
        with zipfile.ZipFile(BytesIO(content)) as archive:
            return any(name.startswith("word/") for name in archive.namelist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False


def _cleaned(stem: str, extension: str) -> str:
    unaccented = unicodedata.normalize("NFKD", stem).encode("ascii", "ignore").decode()
    plain = re.sub(r"[^\w-]+", "_", re.split(r"[/\\]", unaccented)[-1]).strip("_") or "file"
    return f"{plain[: _LONGEST_NAME - len(extension) - 1]}.{extension}"


def _note(uow: UnitOfWork, user_id: str, name: str) -> None:
    require_member(uow, user_id)
    recent = uow.count(
        Upload, Upload.user_id == user_id, Upload.created_at > uow.now - timedelta(days=1)
    )
    if recent >= MOST_A_DAY:
        raise TooManyRequests(f"The limit is {MOST_A_DAY} files a day.", code="rate_limited")
    uow.add(Upload(name=name, user_id=user_id, created_at=uow.now))


async def store(app: App, user_id: str, original: str, content: bytes) -> Uploaded:
    stem, dot, extension = original.rpartition(".")
    if not dot or extension.lower() not in _KINDS:
        raise UnsupportedFile("Only PDF, DOC, DOCX, JPG, JPEG and PNG files can be uploaded.")
    if len(content) > LARGEST_FILE:
        raise TooLarge(f"The file is too large: the limit is 10 MiB. {SMALLER}")
    if not await asyncio.to_thread(_holds, extension.lower(), content):
        raise UnsupportedFile(f"This is not a {extension.upper()} file, though its name says so.")
    stamp = int(app.clock().timestamp() * 1000)
    name = f"{stamp}-{secrets.token_hex(16)}-{_cleaned(stem, extension)}"
    await app.db.write(_note, user_id, name)
    (folder := _folder(app.home, app.settings)).mkdir(mode=0o700, parents=True, exist_ok=True)
    await asyncio.to_thread(write_private, folder / name, content)
    return Uploaded(url=f"{public_base_url(app)}/api/v1/files/{name}", name=original)


def find(uow: UnitOfWork, name: str) -> tuple[Path, str]:
    """The file and its media type."""
    kind = _KINDS.get(name.rpartition(".")[2].lower())
    is_plain = _STORED_NAME.fullmatch(name) and ".." not in name
    if not (kind and is_plain and (path := _folder(uow.home, uow.settings) / name).is_file()):
        raise NotFound("There is no such file.")
    if (upload := uow.session.get(Upload, name)) and is_barred(uow, upload.user_id):
        raise NotFound("There is no such file.")
    return path, kind.media_type


def remove_with_user(uow: UnitOfWork, removed: UserRemoved) -> None:
    """Or their CV would stay open to anyone who has its link."""
    folder = _folder(uow.home, uow.settings)
    for name in uow.session.scalars(sa.select(Upload.name).filter_by(user_id=removed.user_id)):
        (folder / name).unlink(missing_ok=True)
