from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.features.webhooks import delivering, routes

FEATURE = Feature(
    ROUTERS.add(routes.router), RECONCILERS.add(delivering.DELIVERY, delivering.FAN_OUT)
)
