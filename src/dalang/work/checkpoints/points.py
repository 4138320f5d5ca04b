from collections.abc import Callable

from dalang.core.plugins import Point
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import Run

#: What a run that keeps its notes in another way is asked for at a pause.
PAUSE_REQUESTS: Point[Callable[[UnitOfWork, Run], str | None]] = Point("pause requests")
