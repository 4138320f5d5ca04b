"""Whether there is room for one more run that nobody asked for by hand."""

from collections import Counter
from dataclasses import dataclass

import sqlalchemy as sa

from dalang.core.events import Event
from dalang.core.settings import SettingChanged
from dalang.core.unit_of_work import UnitOfWork
from dalang.features.projects.models import Project
from dalang.features.runs.automation import paused
from dalang.features.runs.events import RunEnded
from dalang.features.runs.models import Run
from dalang.features.runs.service import HOLDS_A_PLACE
from dalang.features.runs.settings import RunSettings
from dalang.features.scheduler.events import AutopilotChanged
from dalang.features.scheduler.models import Autopilot
from dalang.features.scheduler.points import AGENT_HOLDS, PROJECT_HOLDS, RESERVATIONS, HoldLifted
from dalang.features.scheduler.settings import AutopilotSettings
from dalang.system.memory import available_mib

#: After one of these, there may be room where there was none.
ROOM_MAY_OPEN: tuple[type[Event], ...] = (RunEnded, HoldLifted, SettingChanged, AutopilotChanged)


@dataclass(frozen=True)
class Load:
    """The runs that hold a place."""

    by_project: Counter[str]
    by_agent: Counter[str]

    @classmethod
    def now(cls, uow: UnitOfWork, *, with_reserved: bool = False) -> "Load":
        live = uow.session.execute(sa.select(Run.project_id, Run.agent).where(HOLDS_A_PLACE))
        places = [(project, agent) for project, agent in live]
        for reserved in uow.plugins.get(RESERVATIONS) if with_reserved else ():
            places += reserved(uow)
        return cls(Counter(project for project, _ in places), Counter(agent for _, agent in places))


def no_room(
    uow: UnitOfWork, project: Project, agent: str, *, has_place: bool = False
) -> str | None:
    """Why automation may not put this agent to work. One that `has_place` needs no new one."""
    load = None if has_place else Load.now(uow)
    return project_is_held(uow, project, load) or held_agents(uow, load).get(agent)


def project_is_held(uow: UnitOfWork, project: Project, load: Load | None) -> str | None:
    if reason := paused(uow.settings):
        return reason
    for hold in uow.plugins.get(PROJECT_HOLDS):
        if reason := hold(uow, project):
            return reason
    if load is None:
        return None
    if load.by_project.total() >= (cap := uow.settings.of(RunSettings).max_automatic):
        return f"All {cap} places are taken (runs.max_automatic)."
    pilot = uow.session.get(Autopilot, project.id)
    if pilot and pilot.enabled and 0 < (pilot.max_runs or 0) <= load.by_project[project.id]:
        return f"The project's {pilot.max_runs} places are taken."
    if available_mib() < uow.settings.of(AutopilotSettings).min_free_memory_mib:
        return "The machine is short of memory (autopilot.min_free_memory_mib)."
    return None


def held_agents(uow: UnitOfWork, load: Load | None) -> dict[str, str]:
    cap = uow.settings.of(AutopilotSettings).max_per_agent
    held = {
        agent: f"{agent} has all the runs that it may have (autopilot.max_per_agent)."
        for agent, live in (load.by_agent.items() if load else ())
        if 0 < cap <= live
    }
    for hold in uow.plugins.get(AGENT_HOLDS):
        held |= hold(uow)
    return held
