"""Where other features hold autopilot back. None of these limits what a person starts."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from dalang.base.projects.api import Project
from dalang.core.app import App
from dalang.core.events import Event
from dalang.core.plugins import Point
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.tasks.api import Task


class Place(NamedTuple):
    project_id: str
    agent: str


@dataclass(frozen=True)
class StartHold:
    """What one feature holds back now, each with the reason."""

    #: Everything of this project.
    project: Callable[[UnitOfWork, Project], str | None] = lambda uow, project: None
    #: Its backlog, while other automation goes on.
    backlog: Callable[[UnitOfWork, Project], str | None] = lambda uow, project: None
    #: Some of its tasks, by id.
    tasks: Callable[[UnitOfWork, Project], Mapping[str, str]] = lambda uow, project: {}
    #: Some agents, by name.
    agents: Callable[[UnitOfWork], Mapping[str, str]] = lambda uow: {}
    #: The last word before autopilot starts a task. After False, one of the above must hold it.
    confirm: Callable[[App, Task], Awaitable[bool]] | None = None


START_HOLDS: Point[StartHold] = Point("start holds")
#: Places that other automation is waiting for, which go ahead of the backlog.
RESERVATIONS: Point[Callable[[UnitOfWork], list[Place]]] = Point("reserved places")


def project_hold(uow: UnitOfWork, project: Project) -> str | None:
    reasons = (hold.project(uow, project) for hold in uow.plugins.get(START_HOLDS))
    return next(filter(None, reasons), None)


def task_holds(uow: UnitOfWork, project: Project) -> dict[str, str]:
    holds = uow.plugins.get(START_HOLDS)
    return {task_id: why for hold in holds for task_id, why in hold.tasks(uow, project).items()}


def agent_holds(uow: UnitOfWork) -> dict[str, str]:
    holds = uow.plugins.get(START_HOLDS)
    return {agent: why for hold in holds for agent, why in hold.agents(uow).items()}


class HoldLifted(Event):
    """Record this when a `StartHold` ends, so that autopilot looks again at once."""

    type = "autopilot.hold_lifted"
