from dalang.core.http import BODY_LIMITS, ROUTERS, BodyLimit
from dalang.core.plugins import Feature
from dalang.runs.runs.points import LAUNCH_STEPS, LaunchStep
from dalang.work.images import routes, service

FEATURE = Feature(
    ROUTERS.add(routes.router),
    BODY_LIMITS.add(BodyLimit(r"/api/tasks/[^/]+/images", service.LARGEST_IMAGE)),
    LAUNCH_STEPS.add(LaunchStep(service.brief)),
)
