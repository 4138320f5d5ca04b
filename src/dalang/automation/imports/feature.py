from dalang.automation.imports import routes
from dalang.automation.imports.schemas import LARGEST_FILE
from dalang.core.http import BODY_LIMITS, ROUTERS, BodyLimit
from dalang.core.plugins import Feature

FEATURE = Feature(
    ROUTERS.add(routes.router),
    # JSON may spell a character with six.
    BODY_LIMITS.add(BodyLimit("/api/projects/[^/]+/import", 6 * LARGEST_FILE)),
)
