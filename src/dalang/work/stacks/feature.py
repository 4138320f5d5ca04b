from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.work.stacks import follower, routes

FEATURE = Feature(ROUTERS.add(routes.router), RECONCILERS.add(follower.RECONCILER))
