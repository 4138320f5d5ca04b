"""Where other features take part in a worktree's life."""

from collections.abc import Awaitable, Callable

from dalang.core.app import App
from dalang.core.plugins import Point
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.worktrees.models import Worktree

#: Whether a process still works in it. Call `service.vacated` when that ends.
OCCUPANTS: Point[Callable[[UnitOfWork, Worktree], bool]] = Point("worktree occupants")
#: Saves what it can, under the worktree's lock. A returned reason keeps the worktree.
BEFORE_REMOVAL: Point[Callable[[App, Worktree], Awaitable[str | None]]] = Point("before removal")
#: Puts earlier work back into a worktree that was rebuilt. Must be safe to repeat.
AFTER_REBUILD: Point[Callable[[App, Worktree], Awaitable[None]]] = Point("after a rebuild")
#: A commit of its files as they last were, whose parent was its HEAD.
LAST_COPY: Point[Callable[[UnitOfWork, Worktree], str | None]] = Point("last copy")
#: Paths that snapshots always keep, and that are never committed for the agent or reviewed.
PRIVATE_PATHS: Point[str] = Point("private paths")


def last_copy(uow: UnitOfWork, worktree: Worktree) -> str | None:
    return next(filter(None, (copy(uow, worktree) for copy in uow.plugins.get(LAST_COPY))), None)
