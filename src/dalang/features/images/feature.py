from dalang.core.http import BODY_LIMITS, ROUTERS, BodyLimit
from dalang.core.plugins import Feature
from dalang.features.images import routes, service
from dalang.features.runs.points import PROMPT_CLAUSES

FEATURE = Feature(
    ROUTERS.add(routes.router),
    BODY_LIMITS.add(BodyLimit(r"/api/tasks/[^/]+/images", service.LARGEST_IMAGE)),
    PROMPT_CLAUSES.add(service.clauses),
)
