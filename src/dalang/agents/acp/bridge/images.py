"""The attached images that a prompt names, since an agent's tools may not leave its worktree."""

import base64
import mimetypes
from collections.abc import Iterator
from pathlib import Path

from dalang.agents.hooks import Json


def named_in(text: str, attachments: Path) -> Iterator[Json]:
    for file in sorted(attachments.rglob("*")):
        kind = mimetypes.guess_type(file)[0]
        if kind in ("image/png", "image/jpeg", "image/gif", "image/webp") and str(file) in text:
            data = base64.b64encode(file.read_bytes()).decode()
            yield {"type": "image", "mimeType": kind, "data": data}
