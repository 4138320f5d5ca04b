from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.work.radar import holds, routes, sweeping, telling
from dalang.work.scheduler.points import START_HOLDS, StartHold

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(sweeping.RECONCILER, telling.RECONCILER),
    START_HOLDS.add(StartHold(tasks=holds.held_tasks)),
)
