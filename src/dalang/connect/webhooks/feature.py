from dalang.connect.webhooks import delivering, routes
from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS

FEATURE = Feature(
    ROUTERS.add(routes.router), RECONCILERS.add(delivering.DELIVERY, delivering.FAN_OUT)
)
