from dalang.automation.lead import answers, asks, pulse, routes
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.runs.api import RUN_TOOLS

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(answers.RECONCILER, pulse.PULSE, pulse.EXPIRY),
    RUN_TOOLS.add(asks.TOOL),
)
