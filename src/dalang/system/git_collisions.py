"""What is in the way when a checkout goes from one commit to another."""

import os
from collections.abc import Iterator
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
        if (
            path in emptied
        ):  # git would delete a folder that a file replaces, with all that it holds
            found.update(name for name in _files_in(checkout, path) if name not in incoming)
    return sorted(found)


def _files_in(checkout: Path, folder: str) -> Iterator[str]:
    if (checkout / folder).is_symlink():
        return
    for parent, folders, files in os.walk(checkout / folder):
        links = (name for name in folders if Path(parent, name).is_symlink())
        yield from (str(Path(parent, name).relative_to(checkout)) for name in (*files, *links))


def with_parents(path: str) -> list[str]:
    found, rest = [path], path.rstrip("/")
    while rest := rest.rpartition("/")[0]:
        found.append(rest)
    return found
