"""Whether there is room for one more run that nobody asked for by hand."""

from collections import Counter
from dataclasses import dataclass

import sqlalchemy as sa

from dalang.base.projects.api import Project
from dalang.core.events import Event
from dalang.core.reconcile import wake_on
from dalang.core.settings import SettingChanged
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages.api import IS_UNFINISHED, Message
from dalang.runs.questions.api import Delivery, Question
from dalang.runs.runs.api import (
    AT_REST,
    IS_ACTIVE,
    IS_AT_WORK,
    Run,
    RunActivity,
    RunEnded,
    RunKind,
    RunSettings,
    RunStatus,
    RunStatusChanged,
    paused,
)
from dalang.system.memory import available_mib
from dalang.work.scheduler.events import AutopilotChanged
from dalang.work.scheduler.models import Autopilot
from dalang.work.scheduler.points import RESERVATIONS, HoldLifted, agent_holds, project_hold
from dalang.work.scheduler.settings import AutopilotSettings
from dalang.work.tasks.api import FinishFailed, Task, TaskFinished

_ROOM_NEWS: tuple[type[Event], ...] = (
    *(RunEnded, HoldLifted, SettingChanged, AutopilotChanged),
    *(TaskFinished, FinishFailed),
)
#: For a reconciler with the one key "all": after these, there may be room where there was none.
ROOM_MAY_OPEN = (
    *(wake_on(kind, lambda event: "all") for kind in _ROOM_NEWS),
    wake_on(RunStatusChanged, lambda event: "all" if event.status in AT_REST else None),
    wake_on(RunActivity, lambda event: "all" if event.kind.startswith("turn_") else None),
)
# A run keeps its place through the moment between two turns, or the cap would be overrun.
_IS_ABOUT_TO_WORK = sa.or_(
    sa.exists().where(Message.run_id == Run.id, IS_UNFINISHED),
    sa.exists().where(Question.run_id == Run.id, Question.delivery == Delivery.PENDING),
    sa.exists().where(Task.run_id == Run.id, Task.finish_request.is_not(None)),
)
_HOLDS_A_PLACE = sa.or_(IS_AT_WORK, Run.status == RunStatus.INTERRUPTED, _IS_ABOUT_TO_WORK)


@dataclass(frozen=True)
class Load:
    """The runs that hold a place. One that is idle or complete holds none."""

    by_project: Counter[str]
    by_agent: Counter[str]

    @classmethod
    def now(
        cls, uow: UnitOfWork, *, with_reserved: bool = False, with_idle_crew: bool = False
    ) -> "Load":
        counted = _HOLDS_A_PLACE | (
            Run.kind == RunKind.SPECIALIST if with_idle_crew else sa.false()
        )
        live = uow.session.execute(sa.select(Run.project_id, Run.agent).where(IS_ACTIVE, counted))
        places = [(project, agent) for project, agent in live]
        for reserved in uow.plugins.get(RESERVATIONS) if with_reserved else ():
            places += reserved(uow)
        return cls(Counter(project for project, _ in places), Counter(agent for _, agent in places))


def has_place(uow: UnitOfWork, run: Run) -> bool:
    return bool(uow.count(Run, Run.id == run.id, IS_ACTIVE, _HOLDS_A_PLACE))


def no_room(
    uow: UnitOfWork,
    project: Project,
    agent: str,
    *,
    has_place: bool = False,
    with_idle_crew: bool = False,
) -> str | None:
    """Why automation may not put this agent to work. One that `has_place` needs no new one."""
    load = None if has_place else Load.now(uow, with_idle_crew=with_idle_crew)
    return project_is_held(uow, project, load) or held_agents(uow, load).get(agent)


def project_is_held(uow: UnitOfWork, project: Project, load: Load | None) -> str | None:
    if reason := paused(uow.settings) or project_hold(uow, project):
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
    return held | agent_holds(uow)
