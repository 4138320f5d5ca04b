"""Whether the lead may decide for a project, and with which agent."""

import sqlalchemy as sa

from dalang.automation.lead.admission import Admission
from dalang.automation.lead.events import OptInChanged
from dalang.automation.lead.models import OptIn
from dalang.automation.lead.schemas import LeadStatus, OptInChange, OptInOut
from dalang.automation.lead.settings import LeadSettings
from dalang.base.projects.api import Project, get_project
from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.settings import SettingChanged, Settings
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import default_agent, paused, with_defaults
from dalang.work.scheduler.api import agent_holds, project_hold

LEAD = Actor("system", "lead", "lead", is_admin=True)


class LeadOff(Conflict):
    code = "lead_off"


def agent_of(settings: Settings) -> str:
    return settings.of(LeadSettings).agent or default_agent(settings)


def model_of(settings: Settings) -> str | None:
    return with_defaults(settings, agent_of(settings), settings.of(LeadSettings).choice).model


def _stopped(settings: Settings) -> str | None:
    if settings.of(LeadSettings).paused:
        return "The lead is paused. To go on: dalang lead resume"
    if not settings.of(LeadSettings).enabled:
        return "The lead is switched off. Switch it on for a project with: dalang lead on"
    return paused(settings)


def switched_off(uow: UnitOfWork, project_id: str) -> str | None:
    """Why no verdict may take effect."""
    opt_in = uow.session.get(OptIn, project_id)
    if opt_in and opt_in.enabled:
        return _stopped(uow.settings)
    return f"The lead is off for {project_id}. Switch it on: dalang lead on --project {project_id}"


def _agent_held(uow: UnitOfWork) -> str | None:
    return agent_holds(uow).get(agent_of(uow.settings))


def off_duty(uow: UnitOfWork, project: Project) -> str | None:
    """Why the agent may not be called: that also costs money, and counts against its limit."""
    return switched_off(uow, project.id) or project_hold(uow, project) or _agent_held(uow)


def require_on_duty(uow: UnitOfWork, project: Project) -> None:
    if reason := off_duty(uow, project):
        raise LeadOff(reason)


def opted_in(uow: UnitOfWork) -> list[str]:
    query = sa.select(OptIn.project_id).join(Project)
    return list(uow.session.scalars(query.where(OptIn.enabled, Project.removed_at.is_(None))))


async def change_opt_in(app: App, actor: Actor, project_id: str, change: OptInChange) -> OptInOut:
    project = await app.db.read(get_project, project_id)
    switch_on = change.enabled and not app.settings.of(LeadSettings).enabled
    if change.enabled:
        actor.require(Capability.RUNS_WRITE, Capability.RUNS_SPAWN, Capability.TASKS_WRITE)
        actor.require(*([Capability.GIT_OPERATE] if change.land else []))
    if switch_on:
        actor.require(Capability.SETTINGS_WRITE)
        app.settings.store(LeadSettings, "enabled", True)

    def store(uow: UnitOfWork) -> OptInOut:
        before = uow.session.get(OptIn, project.id)
        since = before.since if before and before.enabled and not switch_on else uow.now
        row = uow.session.merge(OptIn(project_id=project.id, since=since, **change.model_dump()))
        if switch_on:
            uow.record(SettingChanged(key="lead.enabled"), actor)
        uow.record(OptInChanged(project_id=project.id, enabled=change.enabled), actor)
        return OptInOut.model_validate(row)

    return await app.db.write(store)


async def show_status(app: App) -> LeadStatus:
    settings, admission = app.settings.of(LeadSettings), app.resource(Admission)

    def read(uow: UnitOfWork) -> LeadStatus:
        query = sa.select(Project.id, OptIn).outerjoin(OptIn).where(Project.removed_at.is_(None))
        return LeadStatus(
            enabled=settings.enabled,
            paused=settings.paused,
            reason=_stopped(uow.settings) or _agent_held(uow),
            deciding=admission.deciding,
            waiting=admission.waiting,
            projects=[
                OptInOut.model_validate(row) if row else OptInOut(project_id=project_id)
                for project_id, row in uow.session.execute(query.order_by(Project.id))
            ],
            **with_defaults(uow.settings, agent_of(uow.settings), settings.choice).model_dump(),
        )

    return await app.db.read(read)
