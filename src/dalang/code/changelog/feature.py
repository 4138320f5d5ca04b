from dalang.code.changelog import routes, writing
from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS

FEATURE = Feature(ROUTERS.add(routes.router), RECONCILERS.add(writing.RECONCILER))
