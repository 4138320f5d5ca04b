"""New tasks start from the local branch, so it follows what other machines land on origin."""

import sqlalchemy as sa

from dalang.base.projects.api import Project, fetching
from dalang.core.app import App
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.machines.events import LandedElsewhere
from dalang.fleet.machines.models import membership
from dalang.work.landing.api import LandingSettings, origin
from dalang.work.scheduler.api import HoldLifted, Refusal, give_second_chance
from dalang.work.tasks.api import Dependency, Task


def _awaited(uow: UnitOfWork) -> set[str]:
    """The branches that hold work for lack of which autopilot has refused a task."""
    if membership(uow) is None:
        return set()
    needed = sa.select(Dependency.needs_id).join(Refusal, Refusal.task_id == Dependency.task_id)
    query = sa.select(Task.project_id, Task.landing["target"].as_string())
    landed = (Task.id.in_(needed), Task.landing_state == "landed", Task.machine.is_not(None))
    return {f"{project}:{branch}" for project, branch in uow.session.execute(query.where(*landed))}


async def _step(app: App, key: str) -> None:
    project_id, branch = key.split(":")

    def if_shared(uow: UnitOfWork) -> Project | None:
        member = membership(uow)
        is_shared = member is not None and project_id in member.shares
        return uow.session.get(Project, project_id) if is_shared else None

    def look_again(uow: UnitOfWork) -> None:
        uow.record(lifted := HoldLifted(project_id=project_id))
        give_second_chance(uow, lifted)

    if project := await app.db.read(if_shared):
        seconds = app.settings.of(LandingSettings).remote_timeout
        async with fetching.lock_of(app, project):
            if tip := await fetching.find_tip(project, branch, seconds):
                await origin.catch_up(project, tip)
        await app.db.write(look_again)


RECONCILER = Reconciler(
    "catching up",
    _awaited,
    _step,
    [wake_on(LandedElsewhere, lambda event: f"{event.project_id}:{event.branch}")],
)
