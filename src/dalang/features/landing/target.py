"""Move the target branch. Where it is checked out, the user's own changes are never touched."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path

from dalang.features.projects.models import Project
from dalang.system.git import SLOW_SECONDS, Git, name_some
from dalang.system.git_collisions import changed_paths, files_in_the_way, with_parents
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
    incoming = await changed_paths(git, before, after)
    dirty = {change.path.rstrip("/") for change in (await read_status(git)).changes}
    changed = {path for path in dirty if any(name in incoming for name in with_parents(path))}
    files = sorted({*changed, *await asyncio.to_thread(files_in_the_way, checkout, incoming)})
    if not files:
        return None
    reason = (
        f"Landing would overwrite your uncommitted changes to {name_some(files)} in {checkout}. "
        "Commit, stash or move them, and it goes ahead by itself."
    )
    return Obstacle(reason, files, {own_dir, *((checkout / file).parent for file in files[:200])})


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
