"""Going on with a task that was moved here, or whose machine is gone."""

from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.base.projects.api import fetching
from dalang.core.app import App
from dalang.core.errors import DalangError, Unavailable
from dalang.core.events import Event
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.machines import link, peers
from dalang.fleet.machines.events import ClaimChanged, LinkChanged, PeerChanged
from dalang.fleet.machines.models import Claim, Lease, LinkState, Membership, membership
from dalang.fleet.machines.work import claims, fencing_refs, takeover
from dalang.fleet.machines.work.start_holds import lacks
from dalang.runs.runs.api import default_agent
from dalang.work.scheduler.api import (
    ROOM_MAY_OPEN,
    HoldLifted,
    Place,
    Refusal,
    no_room,
    on_autopilot,
    record_refusal,
)
from dalang.work.tasks.api import ApprovalChanged, NotApproved, Stage, Task, check_start

#: Autopilot starts a task at once after claiming it, unless its place has just gone.
_UNUSED_CLAIM = timedelta(seconds=15)
_NEWS: tuple[type[Event], ...] = (ClaimChanged, PeerChanged, LinkChanged, ApprovalChanged)


@dataclass(frozen=True)
class Orphan:
    task: Task
    claim: Claim
    #: It was sent here, or taken already, so no cap holds it back.
    is_ours: bool


def _orphans(uow: UnitOfWork, member: Membership | None) -> list[Orphan]:
    """Active claims that no machine is acting on."""
    if member is None or not member.connected:
        return []
    has_nobody = Claim.machine == member.name
    if member.link is LinkState.SETTLED:
        has_nobody = Claim.machine.not_in(peers.online(uow))
    refused = sa.select(Refusal.task_id).where(Refusal.retry_at > uow.now)
    query = sa.select(Task, Claim).join(Claim, Claim.task_id == Task.id)
    query = query.where(Claim.active, has_nobody, Task.project_id.in_(member.shares))
    query = query.where(Task.id.not_in(sa.select(Lease.task_id)), Task.deleted_at.is_(None))
    query = query.where(Task.stage != Stage.CANCELLED, Task.landing_state != "landed")
    query = query.where(Task.id.not_in(refused) | Claim.moving_to.is_not(None))
    return [
        Orphan(task, claim, member.name in (claim.machine, claim.moving_to))
        for task, claim in uow.session.execute(query.order_by(Task.created_at))
    ]


def _is_wanted(uow: UnitOfWork, member: Membership, orphan: Orphan) -> bool:
    task = orphan.task
    is_fit = task.approved and not lacks(member, task.labels) and task.project in on_autopilot(uow)
    return is_fit and orphan.claim.moving_to is None and task.started_at is not None


def _agent(uow: UnitOfWork, task: Task) -> str:
    return task.agent or task.project.agent or default_agent(uow.settings)


def _has_room(uow: UnitOfWork, task: Task) -> bool:
    return no_room(uow, task.project, _agent(uow, task)) is None


def reserve(uow: UnitOfWork) -> list[Place]:
    """Work that was begun goes ahead of the backlog."""
    member = membership(uow)
    return [
        Place(orphan.task.project_id, _agent(uow, orphan.task))
        for orphan in _orphans(uow, member)
        if member and _is_wanted(uow, member, orphan)
    ]


def _next(uow: UnitOfWork) -> Orphan | float | None:
    """Or the seconds until there may be one."""
    member, wait = membership(uow), None
    for orphan in _orphans(uow, member):
        task, age = orphan.task, uow.now - orphan.claim.changed_at
        if task.started_at is None and orphan.is_ours and age < _UNUSED_CLAIM:
            wait = _UNUSED_CLAIM.total_seconds()
            continue
        may_take = member is not None and _is_wanted(uow, member, orphan)
        if task.started_at is None or orphan.is_ours or (may_take and _has_room(uow, task)):
            return orphan
    return wait


async def _step(app: App, _key: str) -> float | None:
    while isinstance(orphan := await app.db.read(_next), Orphan):
        try:
            await _take(app, orphan)
        except (Unavailable, fetching.Unreachable):
            raise
        except DalangError as error:
            await app.db.write(_refuse, orphan, error.message)
    return orphan


async def _take(app: App, orphan: Orphan) -> None:
    live, task, claim = link.connection(app), orphan.task, orphan.claim
    if task.started_at is None or claim.moving_to not in (None, live.name):
        # It only passes on: back to the backlog, or to where a person has sent it since.
        passed = claims.Terms(machine=claim.moving_to, active=claim.moving_to is not None)
        await claims.change(app, live, task.id, claim, passed)
        return
    mine = claims.Terms(machine=live.name, active=True)
    if claim.moving_to:
        await claims.change(app, live, task.id, claim, mine)
        return
    if not task.approved:
        raise NotApproved(task)
    checked = await check_start(app, task)
    async with fencing_refs.lock_of(app, task.id):
        found = await fencing_refs.fetch(
            app, task
        )  # first, so that only one who reaches origin claims
        # Even if it is ours already: this machine may be cut off and not know it yet.
        if await claims.change(app, live, task.id, claim, mine):
            await takeover.take_up(app, live.name, task, checked, found, orphan.is_ours)


def _refuse(uow: UnitOfWork, orphan: Orphan, why: str) -> None:
    task = orphan.task
    record_refusal(uow, task.id, why)
    uow.record(HoldLifted(project_id=task.project_id))  # its place is reserved no more
    if orphan.is_ours:
        key, title = f"stranded:{task.id}:{uow.now:%F}", f"Cannot go on here: {task.title}"
        notify(uow, key, Level.WARNING, title, why, about=HoldLifted(**task.subjects()))


def forget_refusal(uow: UnitOfWork, approved: ApprovalChanged) -> None:
    if membership(uow):
        uow.session.execute(sa.delete(Refusal).filter_by(task_id=approved.task_id))


RECONCILER = Reconciler(
    "takeovers",
    lambda uow: ["all"] if _orphans(uow, membership(uow)) else [],
    _step,
    [*(wake_on(kind, lambda event: "all") for kind in _NEWS), *ROOM_MAY_OPEN],
)
