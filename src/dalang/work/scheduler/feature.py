from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.runs.api import RunEnded
from dalang.work.scheduler import governor, routes, service
from dalang.work.tasks.api import TaskFinished

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(governor.STARTING, governor.PARKING),
    SUBSCRIBERS.add(
        on(TaskFinished, service.on_finished),
        on(RunEnded, governor.forget_ended),
        *(on(kind, governor.give_second_chance) for kind in governor.SECOND_CHANCES),
    ),
)
