from dalang.automation.imports import routes
from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature

FEATURE = Feature(
    ROUTERS.add(routes.router),
)
