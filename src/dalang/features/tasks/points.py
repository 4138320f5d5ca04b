from collections.abc import Callable

from dalang.core.plugins import Point
from dalang.core.unit_of_work import UnitOfWork
from dalang.features.tasks.models import Task

#: Whether a task whose phases are all reported may be done. A person's word passes over these.
FINISH_GATES: Point[Callable[[UnitOfWork, Task], bool]] = Point("finish gates")
