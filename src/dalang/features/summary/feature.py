from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.settings import SETTINGS
from dalang.features.summary import morning, routes
from dalang.features.summary.settings import SummarySettings

FEATURE = Feature(
    SETTINGS.add(SummarySettings), ROUTERS.add(routes.router), RECONCILERS.add(morning.RECONCILER)
)
