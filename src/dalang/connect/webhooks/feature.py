from dalang.connect.webhooks import delivering, routes
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS

FEATURE = Feature(
    ROUTERS.add(routes.router), RECONCILERS.add(delivering.DELIVERY, delivering.FAN_OUT)
)
