from dalang.base.sandbox import refusals, routes, service
from dalang.core.app import STARTUP
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS

FEATURE = Feature(
    STARTUP.add(service.at_boot),
    ROUTERS.add(routes.router),
    RECONCILERS.add(refusals.RECONCILER),
)
