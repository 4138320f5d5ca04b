"""What is in the way when a checkout goes from one commit to another."""

import os
from pathlib import Path

from dalang.system.git import Git


async def changed_paths(git: Git, before: str, after: str) -> dict[str, str]:
    """Each path with git's letter for its change: A, D, M or T."""
    listing = await git.fields("diff-tree", "-r", "-z", "--name-status", before, after)
    return dict(zip(listing[1::2], listing[::2], strict=True))


def files_in_the_way(checkout: Path, incoming: dict[str, str]) -> list[str]:
    """Ignored files are in no status, so look at the very places where new files will go."""
    emptied = {name for path, how in incoming.items() if how == "D" for name in with_parents(path)}
    found = set()
    for path in (path for path, how in incoming.items() if how == "A"):
        for name in with_parents(path):
            place = checkout / name
            is_room = name != path and place.is_dir() and not place.is_symlink()
            if os.path.lexists(place) and not is_room and name not in emptied:
                found.add(name)
    return sorted(found)


def with_parents(path: str) -> list[str]:
    found, rest = [path], path.rstrip("/")
    while rest := rest.rpartition("/")[0]:
        found.append(rest)
    return found
