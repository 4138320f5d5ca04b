"""A shared task lands on origin in one push with its fencing ref, so only its holder can."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.machines.models import Lease, membership
from dalang.fleet.machines.work import fencing_refs, leases
from dalang.fleet.machines.work.fencing_refs import Arrival, FencingRef
from dalang.fleet.machines.work.holders import refuse_if_elsewhere
from dalang.system.git import GitError
from dalang.work.landing.api import (
    Candidate,
    Landing,
    LandingChanged,
    LandingState,
    Trial,
    under_way,
)
from dalang.work.tasks.api import Destination, Task


def _carried(uow: UnitOfWork, task: Task) -> Lease | None:
    member = membership(uow)
    lease = uow.session.get(Lease, task.id) if member else None
    return lease if member and lease and leases.is_carried(member, task, lease) else None


def send_to_origin(uow: UnitOfWork, changed: LandingChanged) -> None:
    """On a local branch, no other machine would see it, and nothing could stop a second landing."""
    if changed.state is LandingState.QUEUED and not changed.reverts and membership(uow):
        landing = uow.session.get_one(Landing, changed.landing_id)
        refuse_if_elsewhere(uow, landing.task)
        if landing.destination is Destination.LOCAL and _carried(uow, landing.task):
            landing.destination = Destination.ORIGIN


@asynccontextmanager
async def fence(
    app: App, trial: Trial, landings: Sequence[Landing]
) -> AsyncIterator[list[str] | None]:
    tasks = sorted((each.task for each in landings if not each.reverts), key=lambda task: task.id)
    arrival = Arrival(target=trial.target, commit=trial.commit, verified=trial.verify is not None)

    def plan(uow: UnitOfWork) -> list[tuple[Task, str | None, FencingRef]] | None:
        if (member := membership(uow)) is None:
            return []
        if any(uow.session.get_one(Landing, each.id).ended_at for each in landings):
            return None  # it was given up while we waited for its fencing ref
        rows = (uow.session.get_one(Task, task.id) for task in tasks)
        return [
            (task, lease.link, leases.fencing_ref_of(uow, member.name, task))
            for task in rows
            if (lease := _carried(uow, task))
        ]

    async with AsyncExitStack() as locks:
        for task in tasks:
            await locks.enter_async_context(fencing_refs.lock_of(app, task.id))
        if (planned := await app.db.read(plan)) is None:
            yield None
            return
        links = [
            (
                task,
                after,
                await fencing_refs.make(
                    task, fencing_ref.model_copy(update={"landed": arrival}), after
                ),
            )
            for task, after, fencing_ref in planned
        ]
        try:
            yield [fencing_refs.refspec(task, link) for task, _, link in links]
        except GitError:
            moved = [
                (task, newest)
                for task, after, _ in links
                if (newest := await fencing_refs.fetch(app, task)) and newest.commit != after
            ]
            for task, newest in moved:
                await app.db.write(leases.note_link, task.id, newest)
            if not moved:
                raise


async def check_fencing_ref(app: App, candidate: Candidate) -> str | None:
    """A pull request has no push to fence, so its fencing ref is checked before it is proposed."""

    def is_proposed(uow: UnitOfWork) -> bool:
        landing = under_way(uow, candidate.task.id) if _carried(uow, candidate.task) else None
        return landing is not None and landing.by_pull_request

    if not await app.db.read(is_proposed):
        return None
    async with fencing_refs.lock_of(app, candidate.task.id):
        if newest := await fencing_refs.fetch(app, candidate.task):
            await app.db.write(leases.note_link, candidate.task.id, newest)
    is_ours = await app.db.read(_carried, candidate.task)
    return None if is_ours else "Another machine has taken it over."
