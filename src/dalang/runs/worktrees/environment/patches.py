"""A worktree imports the user's packages where they are, so an edit to one changes the user's."""

import asyncio
import base64
import csv
import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dalang.core.app import App
from dalang.runs.worktrees.environment.build import environment_of, folder_for
from dalang.runs.worktrees.models import Worktree
from dalang.system.plain_files import read_plain

_LARGEST = 64 * 2**20


async def patched_packages(app: App, worktree: Worktree, since: float) -> list[str]:
    """Files of the user's Python packages that were edited after `since`, in Unix seconds."""
    path = worktree.path(app.home)
    if not any(folder_for(app.home, path).glob("*/venv")):
        return []
    layers = (await environment_of(app, worktree.project, path)).layers
    sites = {site for layer in layers for site in layer.python.sites}
    return await asyncio.to_thread(sorted, (f for site in sites for f in edited_in(site, since)))


def edited_in(site: Path, since: float) -> Iterator[str]:
    for record in site.glob("*.dist-info/RECORD"):
        with suppress(OSError, csv.Error):
            # conda and some others change files as they install them.
            after = max(since, record.stat().st_ctime)
            for row in csv.reader(os.fsdecode(read_plain(record, _LARGEST)).splitlines()):
                if len(row) == 3 and row[0].endswith(".py") and row[1].startswith("sha256="):
                    file = os.path.join(site, row[0])
                    with suppress(FileNotFoundError):
                        if os.path.getmtime(file) > after and _digest(file) != row[1]:
                            yield file


def _digest(file: str) -> str:
    digest = hashlib.sha256(read_plain(Path(file), _LARGEST, follow=True)).digest()
    return "sha256=" + base64.urlsafe_b64encode(digest).decode().rstrip("=")
