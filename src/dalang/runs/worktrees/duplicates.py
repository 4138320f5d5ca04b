"""Know a backup of a file that `copy` brought: by its name, or a secret's also by its content."""

import hashlib
import os
import re
from collections.abc import Container, Iterable
from pathlib import Path

from dalang.runs.worktrees.file_kinds import is_code
from dalang.system.plain_files import read_plain

USUAL_ENDINGS = (".bak", ".backup", ".orig", ".old", ".save", "~")
_LARGEST = 1024 * 1024
_MARK = re.compile(
    r"[._-](bak|bk|backup|orig|original|old|saved?|copy|tmp|prev)([._-]?\d[\d_-]*)?(?=\.|$)|~$"
)
_SECRET = re.compile(
    r"\.env.*|.*\.(env|pem|key|p12|pfx|jks|keystore|tfvars)|\.(npmrc|netrc|pypirc|dev\.vars)"
    r"|id_(rsa|dsa|ecdsa|ed25519)|.*(secret|credential|service.?account|\.local\.).*",
    re.IGNORECASE,
)
_TEMPLATES = (".example", ".sample", ".template", ".dist")


def is_named_after(path: str, copies: Container[str]) -> bool:
    """As `.env.bak` is after `.env`. Code such as `api_old.py` may be imported, so it is work."""
    folder, name = os.path.split(path)
    original = _MARK.sub("", name)
    return original != name and not is_code(path) and os.path.join(folder, original) in copies


def may_be_secret(path: str) -> bool:
    name = os.path.basename(path)
    return bool(_SECRET.fullmatch(name)) and not (is_code(name) or name.endswith(_TEMPLATES))


def secret_blobs(checkout: Path, paths: Iterable[str]) -> dict[str, int]:
    """The ids that git would give these files, with their sizes."""
    found: dict[str, int] = {}
    for path in paths:
        content = _read(checkout / path)
        # One that is still its template holds no secret, and another made from that is work.
        if content.strip() and all(_read(checkout / f"{path}{e}") != content for e in _TEMPLATES):
            found |= dict.fromkeys(_blob_ids(content), len(content))
    return found


def is_among(file: Path, size: int, blobs: dict[str, int]) -> bool:
    return size in blobs.values() and not blobs.keys().isdisjoint(_blob_ids(_read(file)))


def _read(file: Path) -> bytes:
    content = read_plain(file, _LARGEST + 1)
    return content if len(content) <= _LARGEST else b""


def _blob_ids(content: bytes) -> list[str]:
    """In both of git's formats."""
    blob = b"blob %d\0%b" % (len(content), content)
    return [hashlib.new(kind, blob).hexdigest() for kind in ("sha1", "sha256")]
