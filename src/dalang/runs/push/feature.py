from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.push import delivery, routes

FEATURE = Feature(ROUTERS.add(routes.router), RECONCILERS.add(delivery.DELIVERY, delivery.FAN_OUT))
