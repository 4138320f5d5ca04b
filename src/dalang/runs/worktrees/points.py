"""Where other features take part in a worktree's life."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from dalang.core.app import App
from dalang.core.plugins import Point
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.worktrees.models import Worktree


@dataclass(frozen=True)
class Saver:
    """Keeps some of a worktree's work past its removal."""

    #: Under the worktree's lock. Raising a `DalangError` keeps the worktree.
    save: Callable[[App, Worktree], Awaitable[None]]
    #: Puts the work back into a worktree that was rebuilt. Must be safe to repeat.
    restore: Callable[[App, Worktree], Awaitable[None]] | None = None
    #: A commit of its files as they last were, whose parent was its HEAD.
    last_copy: Callable[[UnitOfWork, Worktree], str | None] = lambda uow, worktree: None


#: Whether a process still works in it. Call `service.vacated` when that ends.
OCCUPANTS: Point[Callable[[UnitOfWork, Worktree], bool]] = Point("worktree occupants")
SAVERS: Point[Saver] = Point("worktree savers")
#: Paths that snapshots always keep, and that are never committed for the agent or reviewed.
PRIVATE_PATHS: Point[str] = Point("private paths")


def last_copy(uow: UnitOfWork, worktree: Worktree) -> str | None:
    copies = (saver.last_copy(uow, worktree) for saver in uow.plugins.get(SAVERS))
    return next(filter(None, copies), None)
