from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.work.radar import holds, routes, sweeps, warnings
from dalang.work.scheduler.api import START_HOLDS, StartHold

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(sweeps.RECONCILER, warnings.RECONCILER),
    START_HOLDS.add(StartHold(tasks=holds.held_tasks)),
)
