from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.runs.push import delivery, routes

FEATURE = Feature(ROUTERS.add(routes.router), RECONCILERS.add(delivery.DELIVERY, delivery.FAN_OUT))
