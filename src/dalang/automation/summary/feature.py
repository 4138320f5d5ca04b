from dalang.automation.summary import morning, routes
from dalang.automation.summary.settings import SummarySettings
from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.settings import SETTINGS

FEATURE = Feature(
    SETTINGS.add(SummarySettings), ROUTERS.add(routes.router), RECONCILERS.add(morning.RECONCILER)
)
