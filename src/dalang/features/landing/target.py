"""Move the target branch. Where it is checked out, the user's own changes are never touched."""

import asyncio
import os
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from dalang.features.projects.models import Project
from dalang.system.git import SLOW_SECONDS, Git, name_some
from dalang.system.git_status import read_status, unfinished_operation


@dataclass(frozen=True)
class Obstacle:
    reason: str
    files: list[str] = field(default_factory=list)
    #: A change in one of these folders may have cleared it.
    folders: set[Path] = field(default_factory=set)


async def find_obstacle(project: Project, target: str, before: str, after: str) -> Obstacle | None:
    """What stands in the way of taking a checkout of `target` from one commit to the other."""
    for own_dir in [Path(project.git_dir), *Path(project.git_dir, "worktrees").glob("*")]:
        # During a rebase the branch looks free, but moving it would wreck the rebase.
        for rebased in own_dir.glob("rebase-*/head-name"):
            if rebased.read_bytes().strip() == f"refs/heads/{target}".encode():
                return Obstacle(f"{target} is being rebased. Finish or abort that.", [], {own_dir})
    if (checkout := await _checkout_of(project, target)) is None:
        return None
    git = Git(checkout)
    own_dir = await git.own_dir()
    if operation := unfinished_operation(own_dir):
        reason = f"A {operation} is in progress in {checkout}. Finish or abort it."
        return Obstacle(reason, [], {own_dir})
    listing = await git.fields("diff-tree", "-r", "-z", "--name-status", before, after)
    incoming = dict(zip(listing[1::2], listing[::2], strict=True))
    dirty = {change.path.rstrip("/") for change in (await read_status(git)).changes}
    files = await asyncio.to_thread(_collisions, checkout, incoming, dirty)
    if not files:
        return None
    reason = (
        f"Landing would overwrite your uncommitted changes to {name_some(files)} in {checkout}. "
        "Commit, stash or move them, and it goes ahead by itself."
    )
    return Obstacle(reason, files, {own_dir, *((checkout / file).parent for file in files[:200])})


def _collisions(checkout: Path, incoming: dict[str, str], dirty: set[str]) -> list[str]:
    found = {path for path in dirty if any(name in incoming for name in _with_parents(path))}
    # Ignored files are in no status, so look at the very places where new files will go.
    emptied = {name for p, how in incoming.items() if how == "D" for name in _with_parents(p)}
    for path in (path for path, how in incoming.items() if how == "A"):
        for name in _with_parents(path):
            place = checkout / name
            is_room = name != path and place.is_dir() and not place.is_symlink()
            if os.path.lexists(place) and not is_room and name not in emptied:
                found.add(name)
    return sorted(found)


def _with_parents(path: str) -> list[str]:
    return [path, *map(str, PurePosixPath(path).parents[:-1])]


async def move(project: Project, target: str, before: str, after: str) -> str | None:
    """Move the branch to `after`, only from `before`. Returns git's complaint if it refused."""
    git, ref = project.git, f"refs/heads/{target}"
    checkout = await _checkout_of(project, target)
    present = await git.commit_of(ref)
    if present not in (before, None):
        return f"{target} has moved."
    if checkout:
        moved = await Git(checkout).attempt(
            *("merge", "--quiet", "--ff-only", "--no-squash", "--commit", "--no-autostash"),
            *("--no-overwrite-ignore", "--no-verify-signatures", after),
            timeout=SLOW_SECONDS,
        )
    else:
        moved = await git.attempt("update-ref", "-m", "dalang: land", ref, after, present or "")
    return None if moved.ok else moved.complaint


async def _checkout_of(project: Project, target: str) -> Path | None:
    checkouts = (c.path for c in await project.git.checkouts() if c.branch == target)
    found = next((path for path in checkouts if path.is_dir()), None)
    # git lists a submodule's main checkout by its git folder.
    return Path(project.path) if found == Path(project.git_dir) else found
