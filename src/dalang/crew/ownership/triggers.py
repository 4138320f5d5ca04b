"""When ownership is looked at: after each snapshot, and when the base branch may have moved."""

import sqlalchemy as sa

from dalang.base.projects.api import Project
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.crew import roster
from dalang.crew.events import OwnershipChanged
from dalang.crew.ownership import store, trespass
from dalang.runs.runs.api import Run, RunKind, RunStatus
from dalang.work.landing.api import LandingChanged, LandingState
from dalang.work.snapshots.api import SnapshotTaken


def _at_work(uow: UnitOfWork) -> list[str]:
    """No event tells of a person's own commit, so the safety pass looks while it can matter."""
    working = sa.select(Run.project_id).filter_by(kind=RunKind.SPECIALIST, status=RunStatus.WORKING)
    return list(uow.session.scalars(working.distinct()))


async def _read_file(app: App, project_id: str) -> None:
    if await app.db.read(roster.has_crew, project_id):
        project = await app.db.read(lambda uow: uow.session.get_one(Project, project_id))
        try:
            await store.refresh(app, project)
        except Conflict:
            return  # its repository or branch is gone, which its runs will say


async def _look_again(app: App, project_id: str) -> None:
    def crew_tasks(uow: UnitOfWork) -> list[str]:
        crew = roster.everyone(uow, roster.crew_of(uow, project_id))
        return [
            each.crew_task.id for each in crew if each.crew_task and each.project_id == project_id
        ]

    for task_id in await app.db.read(crew_tasks):
        app.reconcilers.wake(SNAPSHOTS, task_id)


SNAPSHOTS = Reconciler(
    "specialists' snapshots",
    trespass.unchecked,
    trespass.look_at_snapshot,
    [wake_on(SnapshotTaken, lambda event: event.task_id)],
)
FILE = Reconciler(
    "ownership file",
    _at_work,
    _read_file,
    [wake_on(LandingChanged, lambda e: e.project_id if e.state is LandingState.LANDED else None)],
)
CHANGES = Reconciler(
    "ownership changes",
    lambda uow: (),
    _look_again,
    [wake_on(OwnershipChanged, lambda event: event.project_id)],
)
