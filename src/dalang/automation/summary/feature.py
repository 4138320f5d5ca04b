from dalang.automation.summary import morning, routes
from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS

FEATURE = Feature(ROUTERS.add(routes.router), RECONCILERS.add(morning.RECONCILER))
