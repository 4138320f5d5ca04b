from dalang.automation.lead import answering, asks, pulse, routes
from dalang.automation.lead.settings import LeadSettings
from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.settings import SETTINGS
from dalang.runs.runs.points import RUN_TOOLS

FEATURE = Feature(
    SETTINGS.add(LeadSettings),
    ROUTERS.add(routes.router),
    RECONCILERS.add(answering.RECONCILER, pulse.PULSE, pulse.EXPIRY),
    RUN_TOOLS.add(asks.TOOL),
)
