from collections.abc import Callable

from dalang.core.plugins import Point
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import Run

#: A reason why nothing may be typed into the run now, not even on "send now".
HOLDS: Point[Callable[[UnitOfWork, Run], str | None]] = Point("message holds")
