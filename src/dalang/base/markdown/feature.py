from dalang.base.markdown import routes
from dalang.core.http import BODY_LIMITS, ROUTERS, BodyLimit
from dalang.core.plugins import Feature

FEATURE = Feature(
    ROUTERS.add(routes.router),
    BODY_LIMITS.add(BodyLimit("/api/markdown", 4 * routes.LONGEST_TEXT)),
)
