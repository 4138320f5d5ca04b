"""Move a local branch. Where it is checked out, the user's own changes are never touched."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path

from dalang.features.projects.models import Project
from dalang.system.git import SLOW_SECONDS, Git, name_some
from dalang.system.git_collisions import changed_paths, files_in_the_way, with_parents
from dalang.system.git_enclosure import Enclosure
from dalang.system.git_snapshot import own_dir
from dalang.system.git_status import being_rebased, read_status, unfinished_operation


@dataclass(frozen=True)
class Obstacle:
    reason: str
    files: list[str] = field(default_factory=list)
    #: A change in one of these folders may have cleared it.
    folders: set[Path] = field(default_factory=set)


@dataclass(frozen=True)
class CheckoutState:
    """What the user has going on where the target is checked out."""

    folder: Path | None = None
    own_dir: Path | None = None
    dirty: frozenset[str] = frozenset()
    #: Something that stands in the way of any landing.
    busy: Obstacle | None = None

    async def obstacle(self, before: str, after: str) -> Obstacle | None:
        """What stands in the way of taking the checkout from one commit to the other."""
        if self.busy or self.folder is None or self.own_dir is None:
            return self.busy
        incoming = await changed_paths(Git(self.folder), before, after)
        changed = {
            path for path in self.dirty if not incoming.keys().isdisjoint(with_parents(path))
        }
        unknown = await asyncio.to_thread(files_in_the_way, self.folder, incoming)
        if not (files := sorted({*changed, *unknown})):
            return None
        reason = (
            f"Landing would overwrite your uncommitted changes to {name_some(files)} in "
            f"{self.folder}. Commit, stash or move them, and it goes ahead by itself."
        )
        parents = ((self.folder / file).parent for file in files[:200])
        return Obstacle(reason, files, {self.own_dir, *parents})


async def inspect(project: Project, target: str) -> CheckoutState:
    if rebasing := being_rebased(Path(project.git_dir)).get(target):
        reason = f"{target} is being rebased. Finish or abort that."
        return CheckoutState(busy=Obstacle(reason, [], {rebasing}))
    if (checkout := await _checkout_of(project, target)) is None:
        return CheckoutState()
    git, own = Git(checkout), own_dir(checkout)
    if operation := unfinished_operation(own):
        reason = f"A {operation} is in progress in {checkout}. Finish or abort it."
        return CheckoutState(busy=Obstacle(reason, [], {own}))
    dirty = frozenset(change.path.rstrip("/") for change in (await read_status(git)).changes)
    return CheckoutState(checkout, own, dirty)


async def move(
    project: Project, target: str, before: str, after: str, *, rewrite: bool = False
) -> str | None:
    """Move the branch to `after`, only from `before`. Returns git's complaint if it refused.

    With `rewrite`, `after` need not descend from `before`.
    """
    git, ref = project.git, f"refs/heads/{target}"
    checkout = await _checkout_of(project, target)
    present = await git.commit_of(ref)
    if present not in (before, None):
        return f"{target} has moved."
    if checkout and rewrite:  # unlike `reset --keep`, this leaves what is staged as it is
        moved = await Git(checkout).attempt(
            *("checkout", "--quiet", "--no-overwrite-ignore", "-B", target, after, "--"),
            timeout=SLOW_SECONDS,
        )
    elif checkout:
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
    # A sandboxed agent that checks the target out has only a copy of it.
    found = next((path for path in checkouts if path.is_dir() and not Enclosure.of(path)), None)
    # git lists a submodule's main checkout by its git folder.
    return Path(project.path) if found == Path(project.git_dir) else found
