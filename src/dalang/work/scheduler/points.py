"""Where other features hold autopilot back. None of these limits what a person starts."""

from collections.abc import Awaitable, Callable, Mapping
from typing import NamedTuple

from dalang.base.projects.models import Project
from dalang.core.app import App
from dalang.core.events import Event
from dalang.core.plugins import Point
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.tasks.models import Task


class Place(NamedTuple):
    project_id: str
    agent: str


#: Places that other automation is waiting for, which go ahead of the backlog.
RESERVATIONS: Point[Callable[[UnitOfWork], list[Place]]] = Point("reserved places")
#: Why nothing of this project may start now.
PROJECT_HOLDS: Point[Callable[[UnitOfWork, Project], str | None]] = Point("project holds")
#: The agents that may start nothing now, each with the reason.
AGENT_HOLDS: Point[Callable[[UnitOfWork], Mapping[str, str]]] = Point("agent holds")
#: The ids of this project's tasks that may not start now, each with the reason.
TASK_HOLDS: Point[Callable[[UnitOfWork, Project], Mapping[str, str]]] = Point("task holds")
#: Why none of this project's backlog may start now. Other automation goes on.
BACKLOG_HOLDS: Point[Callable[[UnitOfWork, Project], str | None]] = Point("backlog holds")
#: The last word before autopilot starts a task. After False, one of the holds must apply to it.
START_GATES: Point[Callable[[App, Task], Awaitable[bool]]] = Point("start gates")


class HoldLifted(Event):
    """Record this when one of the holds above ends, so that autopilot looks again at once."""

    type = "autopilot.hold_lifted"
