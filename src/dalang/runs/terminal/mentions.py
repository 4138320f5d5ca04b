"""The files that a message can name."""

import asyncio
import heapq
from typing import Annotated

from pydantic import Field

from dalang.core.app import App
from dalang.runs.runs.api import get_run
from dalang.system.git import Git

_OFFERED = 8


async def find_files(
    app: App, run_id: str, q: Annotated[str, Field(max_length=200)] = ""
) -> list[str]:
    """A few files of the run's checkout whose paths hold `q`, the likeliest first."""
    folder = (await app.db.read(get_run, run_id)).cwd(app.home)
    if not (folder / ".git").exists():
        return []
    paths = await Git(folder).fields("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return await asyncio.to_thread(_likeliest, paths, q.casefold())


def _likeliest(paths: list[str], typed: str) -> list[str]:
    def rank(path: str) -> tuple[bool, bool, int, str]:
        name = path.rpartition("/")[2].casefold()
        return not name.startswith(typed), typed not in name, len(path), path

    # A name that is not UTF-8 could not be sent.
    found = {path for path in paths if typed in path.casefold() and path.isprintable()}
    return heapq.nsmallest(_OFFERED, found, key=rank)
