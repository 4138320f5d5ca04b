from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.worktrees.api import OCCUPANTS, RemovalRequested
from dalang.work.previews import routes, runner, service

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(runner.RECONCILER),
    SUBSCRIBERS.add(on(RemovalRequested, service.stop_before_removal)),
    OCCUPANTS.add(service.occupies),
)
