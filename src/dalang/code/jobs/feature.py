from dalang.code.jobs import audits, breakdowns, routes
from dalang.core.plugins import Feature
from dalang.core.routing import ROUTERS
from dalang.runs.runs.api import LAUNCH_STEPS, RUN_TOOLS, LaunchStep

FEATURE = Feature(
    ROUTERS.add(routes.router),
    LAUNCH_STEPS.add(LaunchStep(audits.quote_report)),
    RUN_TOOLS.add(breakdowns.TOOL),
)
