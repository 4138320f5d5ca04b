"""Notice when a target moves, since the user's own git commands raise no event."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

import sqlalchemy as sa

from dalang.base.projects.api import (
    Project,
    ProjectChanged,
    ProjectRemoved,
    ProjectRenamed,
    branch_name,
    ref_folders,
    tip_of,
)
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.system.git_delta import Delta, files_between
from dalang.system.watch import Watch, watch
from dalang.work.landing import by_hand
from dalang.work.landing.events import LandingChanged
from dalang.work.landing.models import IN_LINE, Landing, LandingState, Queue, SeenTargets
from dalang.work.landing.states import IS_IN_LINE
from dalang.work.landing.survey import Move
from dalang.work.landing.views import HAS_CHANGES
from dalang.work.tasks.api import DECIDING_LANDING_ID, Destination, Task, TaskFinished, WorkOutcome

#: Of each kind of work that may yet reach a target, so many of the newest are looked for.
MOST_AWAITED = 100
_SETTLE_SECONDS = 0.3
#: In place of files, for work that is looked for after every move.
_ANY_MOVE = frozenset({""})


@dataclass(frozen=True)
class _Stock:
    project: Project
    tips: dict[str, str]
    until: datetime | None
    #: Those that have landed since the last look, newest first.
    fresh: list[Landing]
    reverted: list[Landing]
    aside: list[Landing]
    awaited: list[Task]
    #: The commits that the queue is about to move a target to.
    due: set[str | None]

    @property
    def queues(self) -> set[Queue]:
        project_id = self.project.id
        queues = {Queue.named(f"{project_id}:{key}") for key in self.tips}
        queues |= {each.queue for each in self.fresh}
        queues |= {Queue(project_id, Destination.LOCAL, _base_of(each)) for each in self.awaited}
        return {queue.watched for queue in queues}


@dataclass
class _Sight:
    watch: Watch | None = None
    #: No ref has been written since the last look.
    is_current: bool = False
    #: The files of each piece of work that was looked for and not found.
    missing: dict[str, frozenset[str]] = field(default_factory=dict)


def _sights(_app: App) -> dict[str, _Sight]:
    return {}


def _base_of(task: Task) -> str:
    return task.worktree.base_branch if task.worktree else ""


def _take_stock(uow: UnitOfWork, project_id: str) -> _Stock | None:
    project = uow.session.get(Project, project_id)
    if project is None or project.removed_at or not project.is_cloned:
        return None
    seen = uow.session.get(SeenTargets, project_id) or SeenTargets(tips={})

    def newest(*where: sa.ColumnElement[bool]) -> list[Landing]:
        query = sa.select(Landing).where(Landing.project_id == project_id, *where)
        return list(
            uow.session.scalars(query.order_by(Landing.ended_at.desc()).limit(MOST_AWAITED))
        )

    landed, own = Landing.state == LandingState.LANDED, Task.project_id == project_id
    reverted = sa.select(DECIDING_LANDING_ID).where(own, Task.outcome == WorkOutcome.REVERTED)
    awaited = sa.select(Task).where(own, Task.outcome.in_(by_hand.AWAITED))
    awaited = awaited.where(Task.worktree_id.is_not(None), Task.end_commit.is_not(None))
    awaited = awaited.filter_by(deleted_at=None, finish_request=None).order_by(Task.done_at.desc())
    due = sa.select(Landing.passed_commit).where(IS_IN_LINE, Landing.project_id == project_id)
    return _Stock(
        project,
        seen.tips,
        seen.until,
        fresh=newest(landed, Landing.ended_at > seen.until if seen.until else HAS_CHANGES),
        reverted=newest(Landing.state == LandingState.REVERTED, Landing.id.in_(reverted)),
        aside=newest(Landing.aside.is_(True), landed),
        awaited=[t for t in uow.session.scalars(awaited.limit(MOST_AWAITED)) if not t.is_busy],
        due=set(uow.session.scalars(due)),
    )


def _sought(stock: _Stock) -> set[str]:
    landings = {f"{each.id}:{each.state}" for each in (*stock.reverted, *stock.aside)}
    return landings | {f"{each.id}:{each.end_commit}" for each in stock.awaited}


async def _step(app: App, project_id: str) -> None:
    sight = app.resource(_sights).setdefault(project_id, _Sight())
    stock = await app.db.read(_take_stock, project_id)
    if stock and sight.is_current and not stock.fresh and _sought(stock) <= sight.missing.keys():
        return
    if sight.watch:
        sight.watch.close()
    sight.watch, sight.is_current = None, False
    if stock is None or not stock.queues or not Path(stock.project.path).is_dir():
        return

    def on_change(_new_folder: bool) -> None:
        sight.is_current = False
        app.reconcilers.wake_soon(RECONCILER, project_id, _SETTLE_SECONDS)

    branches = {queue.branch for queue in stock.queues} | {stock.project.base_branch or "HEAD"}
    with suppress(OSError):  # at the kernel's limit, the safety pass looks instead
        sight.watch = watch(ref_folders(stock.project, branches), on_change)
        sight.is_current = True
    look = _Look(app, stock, sight.missing)
    try:
        await look.take()
    finally:
        sight.is_current &= look.is_complete
    if look.is_complete:
        sight.missing = dict.fromkeys(_sought(stock), frozenset[str]()) | look.missing
    elif sight.watch:  # a commit, a stash or a hard reset writes the index
        sight.watch.include([Path(stock.project.git_dir)])


class _Look:
    def __init__(self, app: App, stock: _Stock, missing: dict[str, frozenset[str]]) -> None:
        self.app, self.stock, self.git = app, stock, stock.project.git
        self.missing = {key: missing[key] for key in _sought(stock) & missing.keys()}
        self.is_complete = False

    async def take(self) -> None:
        stock, base = self.stock, await branch_name(self.stock.project)
        queues = stock.queues
        if base:
            queues.add(Queue(stock.project.id, Destination.LOCAL, base))
        moves = [move for queue in queues if (move := await self._move(queue))]
        if any(move.new in stock.due and move.new != move.old for move in moves):
            return  # the queue has yet to record its own move, and that wakes this again
        for landing in stock.fresh:
            if not landing.reverts and landing.aside != (
                is_aside := base not in (None, landing.target)
            ):
                await self.app.db.write(by_hand.record_place, landing.id, aside=is_aside)
        is_told = all([await self._check_standing(move) for move in moves])
        for move in moves:
            await self._seek(move, base)
        if not is_told:
            return
        tips = {move.queue.key.partition(":")[2]: move.new for move in moves}
        if base is None:  # it may be made again, and without some of its work
            tips = stock.tips | tips
        until = stock.fresh[0].ended_at if stock.fresh else stock.until
        await self._hold(tips)
        if (tips, until) != (stock.tips, stock.until):
            seen = SeenTargets(project_id=stock.project.id, tips=tips, until=until)
            await self.app.db.write(_remember, seen)
        self.is_complete = True

    async def _hold(self, tips: dict[str, str]) -> None:
        """The next look compares with these, even after a reset and a `git gc --prune=now`."""
        refs = {f"refs/dalang/targets/{quote(key, safe='')}": tip for key, tip in tips.items()}
        commands = "".join(f"update {ref} {tip}\n" for ref, tip in refs.items())
        await self.git.attempt("update-ref", "--stdin", stdin=commands.encode())

    async def _move(self, queue: Queue) -> Move | None:
        project, new = self.stock.project, await self.git.commit_of(queue.ref)
        if not new and queue.destination is Destination.LOCAL:
            with suppress(Conflict):  # it may have been renamed
                new = (await tip_of(project, queue.branch)).commit
        old = self.stock.tips.get(queue.key.partition(":")[2])
        if old and old != new:
            old = await self.git.commit_of(old)
        return Move(self.app, project, queue, old, new) if new else None

    async def _check_standing(self, move: Move) -> bool:
        fresh = [each for each in self.stock.fresh if each.queue.ref == move.queue.ref]
        suspects = [each for each in fresh if each.commit != move.new]
        suspects += await move.landings_at_risk()
        if not any((each.passed_on, each.commit) == (move.old, move.new) for each in fresh):
            suspects += await move.landings_undone()
        undone = {each.reverts for each in fresh}
        # A fork's landing may be all that brought its parent's work.
        places = [each.found_at for each in self.stock.reverted if each.id in undone]
        suspects += await move.landings_at(list(filter(None, places)))
        standing = {e.id: e for e in suspects if e.state is LandingState.LANDED and not e.reverts}
        return all([await move.check_standing(each) for each in standing.values()])

    async def _seek(self, move: Move, base: str | None) -> None:
        stock, branch = self.stock, move.queue.branch
        has_moved = move.old is not None and move.old != move.new
        touched = frozenset[str]()
        if has_moved:
            touched = _ANY_MOVE | await files_between(self.git, str(move.old), move.new)

        def may_have_come(key: str) -> bool:
            return key not in self.missing or bool(self.missing[key] & touched)

        for landing in stock.reverted:
            key = f"{landing.id}:{landing.state}"
            if landing.queue.ref != move.queue.ref or not may_have_come(key):
                continue
            if delta := await Delta.of(self.git, landing.part_on, landing.part_commit):
                self.missing[key] = delta.files
                await move.check_reverted(landing, delta)
        if move.queue.destination is not Destination.LOCAL:
            return
        for task in stock.awaited:
            key, end = f"{task.id}:{task.end_commit}", str(task.end_commit)
            if task.worktree and _base_of(task) == branch and may_have_come(key):
                start = task.worktree.base_commit
                is_whole = task.earlier_landing and task.earlier_landing["state"] == "reverted"
                own = Delta.of(self.git, start, end) if is_whole else move.own_change(end, start)
                if delta := await own:
                    is_aside = base not in (None, branch)
                    is_told = await move.check_awaited(task, delta, is_aside=is_aside)
                    self.missing[key] = delta.files if is_told else _ANY_MOVE
        for landing in stock.aside if branch == base else ():
            if may_have_come(key := f"{landing.id}:{landing.state}"):
                # With all that its side branch had by then, since later work may change its lines.
                if delta := await move.own_change(str(landing.found_at), str(landing.part_on)):
                    self.missing[key] = delta.files
                if await move.has(landing.found_at) or (delta and await move.arrival_of(delta)):
                    await self.app.db.write(by_hand.record_on_base, landing.id)


def _remember(uow: UnitOfWork, seen: SeenTargets) -> None:
    if uow.session.get(Project, seen.project_id):  # it may have been renamed meanwhile
        uow.session.merge(seen)


RECONCILER = Reconciler(
    "landing targets",
    lambda uow: uow.session.scalars(sa.select(Project.id).where(Project.removed_at.is_(None))),
    _step,
    [
        wake_on(LandingChanged, lambda e: None if e.state in IN_LINE else e.project_id),
        *(
            wake_on(kind, lambda event: event.project_id)
            for kind in (TaskFinished, ProjectChanged, ProjectRemoved, ProjectRenamed)
        ),
    ],
)
