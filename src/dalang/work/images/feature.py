from dalang.core.plugins import Feature
from dalang.core.routing import ROUTERS
from dalang.runs.runs.api import LAUNCH_STEPS, LaunchStep
from dalang.work.images import routes, service

FEATURE = Feature(
    ROUTERS.add(routes.router, routes.run_router),
    LAUNCH_STEPS.add(LaunchStep(service.brief)),
)
