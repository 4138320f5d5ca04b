from dalang.connect.webhooks import deliveries, routes
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS

FEATURE = Feature(
    ROUTERS.add(routes.router), RECONCILERS.add(deliveries.DELIVERY, deliveries.FAN_OUT)
)
