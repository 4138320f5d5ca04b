from dalang.automation.cron import firings, routes
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.work.scheduler.api import RESERVATIONS
from dalang.work.tasks.api import TaskFinished

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(firings.RECONCILER),
    RESERVATIONS.add(firings.reserved_places),
    SUBSCRIBERS.add(on(TaskFinished, firings.on_finished)),
)
