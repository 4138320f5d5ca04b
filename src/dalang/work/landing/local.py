"""Move a local branch. Where it is checked out, the user's own changes are never touched."""

import asyncio
import os
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from dalang.base.projects.api import Project
from dalang.core.app import App
from dalang.system.git import Git, GitError, name_some
from dalang.system.git_collisions import changed_paths, files_in_the_way, with_parents
from dalang.system.git_enclosure import Enclosure
from dalang.system.git_move import end_earlier_move, move_checkout
from dalang.system.git_snapshot import capture, own_dir
from dalang.system.git_status import being_rebased, read_status, unfinished_operation
from dalang.system.plain_files import read_plain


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
    if not checkout.is_dir():
        reason = (
            f"{target} is checked out in {checkout}, which has gone. If you moved it, run `git "
            "worktree repair` in its new place; if you deleted it, `git worktree prune`."
        )
        records = Path(project.git_dir, "worktrees")
        return CheckoutState(busy=Obstacle(reason, [], {records, *records.glob("*")}))
    await end_earlier_move(checkout)
    own = own_dir(checkout)
    if operation := unfinished_operation(own):
        reason = f"A {operation} is in progress in {checkout}. Finish or abort it."
        return CheckoutState(busy=Obstacle(reason, [], {own}))
    return CheckoutState(checkout, own, await _changed_in(checkout))


async def uncommitted(app: App, project: Project, target: str, files: frozenset[str]) -> str | None:
    """The target's tree, with these files as its checkout has them. None if none is changed."""
    checkout = await _checkout_of(project, target)
    if not (checkout and checkout.is_dir() and files & await _changed_in(checkout)):
        return None
    taken = await capture(
        checkout,
        app.home.scratch,
        sys.maxsize,
        select=lambda found: [c for c in found if c.path in files],
    )
    return taken.tree


async def _changed_in(checkout: Path) -> frozenset[str]:
    return frozenset(each.path.rstrip("/") for each in (await read_status(Git(checkout))).changes)


async def move(project: Project, target: str, before: str, after: str) -> str | None:
    """Move the branch to `after`, only from `before`. Returns why it did not."""
    git, ref = project.git, f"refs/heads/{target}"
    checkout = await _checkout_of(project, target)
    present = await git.commit_of(ref)
    if present not in (before, None):
        return f"{target} has moved."
    if checkout and not checkout.is_dir():
        return f"Its checkout {checkout} has just gone."
    if checkout:
        complaint = await move_checkout(checkout, ref, before, after)
        if complaint and "not uptodate" in complaint:  # as when git was told to overlook the file
            complaint += " Move your changes to that file aside, and it goes ahead by itself."
        return complaint
    moved = await git.attempt("update-ref", "-m", "dalang: land", ref, after, present or "")
    return None if moved.ok else moved.complaint


async def _checkout_of(project: Project, target: str) -> Path | None:
    """Where git believes it to be, if it is not found anywhere else."""
    for checkout in await project.git.checkouts():
        path = checkout.path
        if checkout.branch != target:
            continue
        if path == Path(project.git_dir):  # as git lists one that is not beside its git folder
            return project.folder
        if not path.is_dir():
            return await asyncio.to_thread(_moved_to, project, path) or path
        if not Enclosure.of(path):  # a sandboxed agent has only a copy of the target
            return path
    return None


def _moved_to(project: Project, old: Path) -> Path | None:
    """A worktree that was renamed with `mv` still works, but git has its old name."""
    for pointer in old.parent.glob("*/.git"):
        with suppress(OSError, GitError):
            own = own_dir(pointer.parent)
            is_ours = own.parent == Path(project.git_dir, "worktrees")
            if is_ours and Path(os.fsdecode(read_plain(own / "gitdir")).strip()).parent == old:
                return pointer.parent
    return None
