from dalang.core.events import SUBSCRIBERS, on
from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.features.previews import routes, service, serving
from dalang.features.worktrees.events import RemovalRequested
from dalang.features.worktrees.points import OCCUPANTS

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(serving.RECONCILER),
    SUBSCRIBERS.add(on(RemovalRequested, service.stop_before_removal)),
    OCCUPANTS.add(service.occupies),
)
