from collections.abc import Callable, Iterable, Mapping

from dalang.core.plugins import Point
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.tasks.actions import Obstacle, TaskAction
from dalang.work.tasks.models import Task

#: Whether a task whose phases are all reported may be done. A person's word passes over these.
FINISH_GATES: Point[Callable[[UnitOfWork, Task], bool]] = Point("finish gates")
#: Given the tasks of a list with the actions that their rows allow, what stands in the way of some.
#: Each must cost a few queries for the whole list.
Offers = Mapping[Task, list[TaskAction]]
OBSTACLES: Point[Callable[[UnitOfWork, Offers], Iterable[Obstacle]]] = Point("obstacles")
