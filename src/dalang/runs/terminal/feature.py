from dalang.core.http import BODY_LIMITS, ROUTERS, BodyLimit
from dalang.core.plugins import Feature
from dalang.runs.terminal import routes

FEATURE = Feature(
    ROUTERS.add(routes.router),
    BODY_LIMITS.add(BodyLimit(r"/api/runs/[^/]+/attachments", 20 * 2**20)),
)
