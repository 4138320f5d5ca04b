"""The server's folders, for choosing a repository on the page."""

import asyncio
import os

MOST_FOLDERS = 1000


async def list_folders(inside: str) -> list[str]:
    return await asyncio.to_thread(_scan, os.path.expanduser(inside))


def _scan(folder: str) -> list[str]:
    """A half-typed path is no error, so what cannot be read has no folders."""
    try:
        names = os.listdir(folder) if os.path.isabs(folder) else []
    except OSError:
        return []
    shown = (name for name in names if name.isprintable() and not name.startswith("."))
    found = (name for name in shown if os.path.isdir(os.path.join(folder, name)))
    return sorted(found, key=str.casefold)[:MOST_FOLDERS]
