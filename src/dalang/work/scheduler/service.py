"""Switching autopilot on and off for a project, and landing what its agents finish."""

import sqlalchemy as sa

from dalang.base.projects.api import Project, get_project
from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.landing.api import land_if_verified
from dalang.work.scheduler.caps import Load
from dalang.work.scheduler.events import AutopilotChanged
from dalang.work.scheduler.models import Autopilot
from dalang.work.scheduler.schemas import AutopilotChange, AutopilotOut
from dalang.work.scheduler.settings import AutopilotSettings
from dalang.work.tasks.api import Task, TaskFinished


async def change_autopilot(
    app: App, actor: Actor, project_id: str, change: AutopilotChange
) -> AutopilotOut:
    project = await app.db.read(get_project, project_id)
    if change.enabled:
        actor.require(Capability.RUNS_SPAWN, *([Capability.GIT_OPERATE] if change.land else []))
        if not app.settings.of(AutopilotSettings).enabled:
            actor.require(Capability.SETTINGS_WRITE)
            if problem := app.settings.problem():
                raise problem
            await app.db.write(_switch_others_off, actor, project.id)
            app.settings.store(AutopilotSettings, "enabled", True)

    def store(uow: UnitOfWork) -> AutopilotOut:
        uow.session.merge(Autopilot(project_id=project.id, **change.model_dump()))
        uow.record(AutopilotChanged(project_id=project.id, enabled=change.enabled), actor)
        return _view(uow, project.id, Load.now(uow))

    return await app.db.write(store)


def _switch_others_off(uow: UnitOfWork, actor: Actor, project_id: str) -> None:
    """The switch for all projects has kept them off, and it is about to go on for this one."""
    others = sa.select(Autopilot).where(Autopilot.enabled, Autopilot.project_id != project_id)
    for pilot in uow.session.scalars(others).all():
        pilot.enabled = False
        uow.record(AutopilotChanged(project_id=pilot.project_id, enabled=False), actor)


def list_autopilots(uow: UnitOfWork) -> list[AutopilotOut]:
    query = sa.select(Project.id).where(Project.removed_at.is_(None)).order_by(Project.id)
    load = Load.now(uow)
    return [_view(uow, project_id, load) for project_id in uow.session.scalars(query)]


def _view(uow: UnitOfWork, project_id: str, load: Load) -> AutopilotOut:
    pilot = uow.session.get(Autopilot, project_id) or Autopilot(enabled=False, land=False)
    return AutopilotOut(
        project_id=project_id,
        enabled=pilot.enabled,
        max_runs=pilot.max_runs,
        land=pilot.land,
        active=pilot.enabled and uow.settings.of(AutopilotSettings).enabled,
        live_runs=load.by_project[project_id],
    )


def on_finished(uow: UnitOfWork, finished: TaskFinished) -> None:
    """Only at the first finish, so that switching this on never lands old work."""
    pilot = uow.session.get(Autopilot, finished.project_id)
    switched_on = uow.settings.of(AutopilotSettings).enabled
    if finished.first_by_agent and switched_on and pilot and pilot.enabled and pilot.land:
        land_if_verified(uow, uow.session.get_one(Task, finished.task_id))
